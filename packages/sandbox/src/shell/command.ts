import { shellQuote } from "../quote.ts";
import type { BackgroundCommand, ExecOptions, ExecResult } from "../types.ts";
import type { Call, Launch } from "./call.ts";
import { CapturedStream } from "./captured-stream.ts";
import { writeFile } from "./files.ts";
import type { LimitWatch } from "./limits.ts";

const DEFAULT_OUTPUT_BYTES = 8 * 1024 * 1024;
const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LIVE_INTERVAL_MS = { busy: 100, idle: 500 };
const SETTLE_INTERVAL_MS = 50;
const SETTLE_ROUNDS = 10;

/** One run of a script: its time limit, its live output and its result. */
export class Command {
  readonly #call: Call;
  readonly #options: ExecOptions;
  readonly #stdout: CapturedStream;
  readonly #streams: CapturedStream[];
  #interruption: "timeout" | "aborted" | undefined;

  constructor(call: Call, options: ExecOptions) {
    this.#call = call;
    this.#options = options;
    const wanted = Math.floor(options.maxOutputBytes ?? DEFAULT_OUTPUT_BYTES);
    const maxBytes = Math.min(Math.max(wanted || 0, 0), MAX_OUTPUT_BYTES);
    this.#stdout = new CapturedStream(call, "out", maxBytes);
    this.#streams = [this.#stdout];
    if (!options.mergeStderr) this.#streams.push(new CapturedStream(call, "err", maxBytes));
  }

  async start(launch: Launch, keepOutput: boolean, limits: LimitWatch): Promise<BackgroundCommand> {
    const nameLimits = limits.begin();
    const cancelled = this.#options.signal?.aborted;
    if (!cancelled) await this.#launch(launch);
    const finished = cancelled ? this.#skip() : this.#finish(keepOutput).then(nameLimits);
    // A background command may outlive everyone who would have awaited it.
    finished.catch(() => {});
    const kill = async (): Promise<void> => {
      this.#interrupt("aborted");
      await finished;
      await this.#call.shell.request(`rbs_kill_tagged ${this.#call.id}_`);
    };
    return { outputPath: this.#stdout.path, finished, kill };
  }

  async #skip(): Promise<ExecResult> {
    this.#call.release();
    return { exitCode: null, ended: "aborted", stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  }

  async #launch(launch: Launch): Promise<void> {
    const call = this.#call;
    const { stdin, mergeStderr, plain } = this.#options;
    const input = stdin?.length ? call.pathOf("in") : "/dev/null";
    const runner = mergeStderr ? "rbs_run_merged" : plain ? "rbs_run_plain" : "rbs_run_split";
    const { fileCap, tailBytes } = this.#stdout;
    try {
      if (stdin?.length) await writeFile(call.shell, input, stdin);
      await call.launch(launch, `${runner} ${call.id} ${shellQuote(input)} ${fileCap} ${tailBytes}`);
    } catch (error) {
      call.release();
      call.scratch.discard(call.id, stdin?.length ?? 0);
      throw error;
    }
  }

  #interrupt(reason: "timeout" | "aborted"): void {
    if (this.#call.exitCode === undefined) this.#interruption ??= reason;
    this.#call.wake();
  }

  async #finish(keepOutput: boolean): Promise<ExecResult> {
    const { signal, timeoutMs } = this.#options;
    const abort = (): void => this.#interrupt("aborted");
    const limited = timeoutMs !== undefined && timeoutMs <= LONGEST_TIMER_MS;
    const timer = limited ? setTimeout(() => this.#interrupt("timeout"), timeoutMs) : undefined;
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    try {
      await this.#watch();
      if (this.#interruption) await this.#call.kill();
      await this.#settle();
      return await this.#collect(keepOutput);
    } catch (error) {
      if (this.#call.shell.alive) await this.#call.kill();
      throw error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      this.#call.release();
    }
  }

  /** Waits for the exit event. Only a slow command with a listener is ever polled. */
  async #watch(): Promise<void> {
    const { onOutput } = this.#options;
    const over = (): boolean => this.#call.exitCode !== undefined || this.#interruption !== undefined;
    let interval = LIVE_INTERVAL_MS.busy;
    while (!(await this.#call.until(over, onOutput && interval))) {
      interval = Math.min(interval * 1.5, LIVE_INTERVAL_MS.idle);
      for (const stream of this.#streams) {
        const chunk = await stream.readNew();
        if (chunk.length === 0) continue;
        interval = LIVE_INTERVAL_MS.busy;
        onOutput?.(chunk);
      }
    }
  }

  /** A process left behind may hold the output open for ever. Then it ends where it stops growing. */
  async #settle(): Promise<void> {
    const call = this.#call;
    const closed = (): boolean => this.#streams.every((stream) => stream.closed);
    let lengths: number[] = [];
    for (let round = 0; round < SETTLE_ROUNDS; round++) {
      if (await call.until(closed, SETTLE_INTERVAL_MS)) return;
      const previous = lengths;
      lengths = await Promise.all(this.#streams.map((stream) => stream.length()));
      if (lengths.every((length, index) => length === previous[index])) break;
    }
    if (lengths.every((length) => length < this.#stdout.fileCap)) return;
    // The tail of a stream that outgrew its file is only written when the stream closes.
    if (await call.until(closed, 2000)) return;
    await call.shell.request(`rbs_kill_tagged ${call.id}tee_`);
    await call.until(closed, 2000);
  }

  async #collect(keepOutput: boolean): Promise<ExecResult> {
    const call = this.#call;
    const { onOutput, stdin } = this.#options;
    let storedBytes = stdin?.length ?? 0;
    const [stdout, stderr] = await Promise.all(
      this.#streams.map(async (stream) => {
        const captured = await stream.collect();
        storedBytes += Math.min(captured.totalBytes, stream.fileCap + stream.tailBytes);
        const unshown = stream.unshownPartOf(captured);
        if (unshown.length > 0) onOutput?.(unshown);
        return captured;
      }),
    );
    const result: ExecResult = {
      exitCode: this.#interruption ? null : (call.exitCode ?? null),
      ended: this.#interruption ?? "exited",
      stdout: stdout?.data ?? Buffer.alloc(0),
      stderr: stderr?.data ?? Buffer.alloc(0),
    };
    if (stdout?.headBytes !== undefined)
      result.overflow = {
        totalBytes: stdout.totalBytes,
        headBytes: stdout.headBytes,
        path: this.#stdout.path,
      };
    if (keepOutput || result.overflow) call.scratch.keep(call.id, storedBytes);
    else call.scratch.discard(call.id, storedBytes);
    return result;
  }
}
