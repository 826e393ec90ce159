import type { ControlShell } from "./control-shell.ts";

const KEPT_BYTES = 128 * 1024 * 1024;
const KEPT_CALLS = 200;
const BATCH_BYTES = 1024 * 1024;
const BATCH_CALLS = 16;

/** Names each call's files, and removes them: in batches, since every `rm` costs a process. */
export class Scratch {
  readonly #shell: ControlShell;
  readonly #folder: string;
  readonly #kept: { call: string; bytes: number }[] = [];
  #discarded: string[] = [];
  #discardedBytes = 0;
  #calls = 0;

  constructor(shell: ControlShell, folder: string) {
    this.#shell = shell;
    this.#folder = folder;
  }

  newCall(): string {
    return String(++this.#calls);
  }

  pathOf(call: string, extension: string): string {
    return `${this.#folder}/${call}.${extension}`;
  }

  /** Leaves a call's output for later reading, until newer output needs the room. */
  keep(call: string, bytes: number): void {
    this.#kept.push({ call, bytes });
    while (this.#kept.length > 1 && this.#keepsTooMuch()) {
      const oldest = this.#kept.shift();
      if (oldest) this.discard(oldest.call, oldest.bytes);
    }
  }

  discard(call: string, bytes: number): void {
    this.#discarded.push(`"$rbs_dir"/${call}.*`);
    this.#discardedBytes += bytes;
    if (this.#discarded.length < BATCH_CALLS && this.#discardedBytes < BATCH_BYTES) return;
    // A dead sandbox has no files left to remove.
    this.#shell.request(`rm -f ${this.#discarded.join(" ")}; jobs >/dev/null`).catch(() => {});
    this.#discarded = [];
    this.#discardedBytes = 0;
  }

  #keepsTooMuch(): boolean {
    return (
      this.#kept.length > KEPT_CALLS || this.#kept.reduce((sum, { bytes }) => sum + bytes, 0) > KEPT_BYTES
    );
  }
}
