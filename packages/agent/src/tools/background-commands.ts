import type { BackgroundCommand, ExecResult } from "@rbs/sandbox";

export interface TrackedCommand {
  process: BackgroundCommand;
  /** Null while it runs. */
  result: ExecResult | null;
  /** How much of its output the model has been given. */
  shownBytes: number;
  /** Set while a call waits for it. */
  onOutput: ((chunk: Buffer) => void) | null;
}

/** The background commands of one sandbox. They end with it, so a new sandbox takes a new registry. */
export class BackgroundCommands {
  readonly #commands = new Map<string, TrackedCommand>();
  #running = 0;

  get running(): number {
    return this.#running;
  }

  get ids(): string[] {
    return [...this.#commands.keys()];
  }

  get(id: string): TrackedCommand | undefined {
    return this.#commands.get(id);
  }

  add(process: BackgroundCommand): string {
    const id = String(this.#commands.size + 1);
    const tracked: TrackedCommand = { process, result: null, shownBytes: 0, onOutput: null };
    this.#commands.set(id, tracked);
    this.#running++;
    process.finished.then(
      (result) => {
        tracked.result = result;
        this.#running--;
      },
      // The sandbox died. Whoever waits for the command learns that from `finished` itself.
      () => this.#running--,
    );
    return id;
  }
}
