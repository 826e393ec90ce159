import { type ChildProcess, fork } from "node:child_process";
import { fileURLToPath } from "node:url";

// To start a program, Node copies its own memory map, which stops a worker's thread for 8 ms at 300 MB. Most git
// commands take less than that. So one small process starts them all.

const PROGRAM = fileURLToPath(new URL("./git-launcher.js", import.meta.url));
/** A message is copied several times on its way, so a large input goes in pieces, as git reads it. */
const PIECE_BYTES = 512 * 1024;

export interface Launch {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Gives git a process group of its own, which a signal then reaches as a whole. */
  detached: boolean;
  input?: Uint8Array | string;
}

/** Nothing follows `error` or `close`. */
export type LaunchNews =
  | { kind: "stdout"; chunk: Buffer }
  | { kind: "stderr"; text: string }
  | { kind: "error"; message: string }
  | { kind: "close"; exitCode: number | null };

class Launcher {
  isGone = false;
  readonly #process: ChildProcess;
  readonly #listeners = new Map<number, (news: LaunchNews) => void>();
  readonly #unsent = new Map<number, Uint8Array>();
  #lastId = 0;

  constructor() {
    // Detached, so that Ctrl-C leaves it to the command whether its git calls end.
    this.#process = fork(PROGRAM, {
      cwd: "/",
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      execArgv: ["--max-semi-space-size=1"],
      detached: true,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
    });
    this.#process.on("message", ({ id, ...news }: (LaunchNews | { kind: "fed" }) & { id: number }) =>
      news.kind === "fed" ? this.#feed(id) : this.#pass(id, news),
    );
    this.#process.on("error", ({ message }) => this.#lose(message));
    this.#process.on("disconnect", () => this.#lose("the process that starts it has ended"));
    this.#process.unref();
    this.#process.channel?.unref();
  }

  launch(
    { input = "", ...launch }: Launch,
    listener: (news: LaunchNews) => void,
  ): (signal: NodeJS.Signals) => void {
    const id = ++this.#lastId;
    this.#listeners.set(id, listener);
    this.#process.channel?.ref();
    this.#unsent.set(id, typeof input === "string" ? Buffer.from(input) : input);
    this.#feed(id, launch);
    return (signal) => this.#listeners.has(id) && this.#process.send({ id, signal });
  }

  #feed(id: number, launch?: Launch): void {
    const input = this.#unsent.get(id);
    if (!input) return;
    this.#unsent.set(id, input.subarray(PIECE_BYTES));
    const isLast = input.length <= PIECE_BYTES;
    this.#process.send?.({ id, launch, piece: input.subarray(0, PIECE_BYTES), isLast });
  }

  #pass(id: number, news: LaunchNews): void {
    const listener = this.#listeners.get(id);
    if (news.kind === "error" || news.kind === "close") {
      this.#listeners.delete(id);
      this.#unsent.delete(id);
    }
    if (this.#listeners.size === 0) this.#process.channel?.unref();
    listener?.(news);
  }

  #lose(message: string): void {
    this.isGone = true;
    if (this.#process.connected) this.#process.disconnect();
    for (const id of [...this.#listeners.keys()]) this.#pass(id, { kind: "error", message });
  }
}

let current: Launcher | undefined;

/** This process's launcher, which ends with it. Asking early spares the first git command the wait for its start. */
export function gitLauncher(): Pick<Launcher, "launch"> {
  if (!current || current.isGone) current = new Launcher();
  return current;
}
