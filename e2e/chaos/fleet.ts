import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync } from "node:fs";
import { join } from "node:path";

const RBS = join(import.meta.dirname, "../../apps/cli/bin/rbs.js");
const UNSHARE = process.getuid?.() === 0 ? ["--mount"] : ["--mount", "--map-root-user"];

/** A small disk needs a mount namespace, which some machines forbid. */
export const CAN_MOUNT: boolean =
  spawnSync("unshare", [...UNSHARE, "mount", "-t", "tmpfs", "tmpfs", "/tmp"]).status === 0;

/** One `rbs worker` with a home of its own, which comes back after each death. */
export class Machine {
  /** Exits that no fault caused. */
  readonly crashes: string[] = [];
  private child!: ChildProcess;
  private exited!: Promise<unknown>;
  private expected = false;

  constructor(
    readonly home: string,
    private readonly env: Record<string, string>,
    readonly hasSmallDisk: boolean,
  ) {
    mkdirSync(home, { recursive: true });
    this.start();
    process.once("exit", () => this.child.kill("SIGKILL"));
  }

  get pid(): number {
    return this.child.pid ?? Number.NaN;
  }

  start(): void {
    const log = openSync(`${this.home}.log`, "a");
    const worker = [process.execPath, RBS, "worker"];
    const mounted = [
      ...UNSHARE,
      "sh",
      "-c",
      'mount -t tmpfs -o size=32m tmpfs "$RBS_HOME" && exec "$@"',
      "sh",
      ...worker,
    ];
    const [program = "", ...args] = this.hasSmallDisk ? ["unshare", ...mounted] : worker;
    this.child = spawn(program, args, {
      env: { PATH: process.env.PATH, ...this.env, RBS_HOME: this.home },
      stdio: ["ignore", "pipe", log],
    });
    this.expected = false;
    let wasReady = false;
    this.child.stdout?.on("data", () => {
      wasReady = true;
    });
    this.exited = once(this.child, "exit").then(([code, signal]) => {
      if (this.expected) return;
      // One that starts while Postgres is down says so and exits, and a supervisor starts it again.
      if (wasReady)
        this.crashes.push(`A worker ended by itself, with ${signal ?? code}. See ${this.home}.log`);
      this.start();
    });
  }

  signal(name: "SIGSTOP" | "SIGCONT"): void {
    this.child.kill(name);
  }

  async end(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    this.expected = true;
    this.child.kill(signal);
    await this.exited;
  }
}
