import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdtemp, readdir, readFile, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Script, type ScriptedServer, startScriptedServer } from "@rbs/agent/testing";
import { createRepository, type Files } from "@rbs/git/testing";
import { shellQuote } from "@rbs/sandbox";
import { onTestFinished, vi } from "vitest";

const RBS = join(import.meta.dirname, "../../bin/rbs.js");

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  /** Runs it on a pseudo-terminal, where all that it prints counts as stdout. */
  terminal?: boolean;
}

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Throws unless stdout is exactly one JSON value. */
  readonly json: ReturnType<typeof JSON.parse>;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<Ended>;
  /** Waits until it has printed this. */
  prints(pattern: RegExp): Promise<RegExpExecArray>;
  /** Signals its whole process group, as a terminal does. */
  pressCtrlC(): void;
}

/** Someone with a folder and a data folder of their own, who runs the built `rbs` command. It lasts for one test. */
export class User {
  readonly env: Record<string, string>;
  readonly repo: string;
  readonly #running: Running[] = [];

  private constructor(readonly folder: string) {
    this.repo = join(folder, "repo");
    this.env = { RBS_HOME: join(folder, "home") };
  }

  static async withRepository(files: Files = { "README.md": "# Shop\n" }): Promise<User> {
    const user = new User(await realpath(await mkdtemp(join(tmpdir(), "rbs-cli-"))));
    onTestFinished(() => user.#leave());
    createRepository(user.repo, files);
    return user;
  }

  async useModel(script: Script): Promise<ScriptedServer> {
    const model = await startScriptedServer(script, { apiKey: "test-key" });
    onTestFinished(() => model.close());
    Object.assign(this.env, { ANTHROPIC_API_KEY: model.apiKey, ANTHROPIC_BASE_URL: model.url });
    return model;
  }

  rbs(args: string[], options: RunOptions = {}): Promise<Ended> {
    const { child, ended } = this.start(args, options);
    child.stdin.end(options.stdin);
    return ended;
  }

  start(args: string[], { cwd = this.repo, env, terminal }: RunOptions = {}): Running {
    const options = { cwd, env: { ...process.env, ...this.env, ...env }, detached: true };
    const command = [process.execPath, RBS, ...args].map(shellQuote).join(" ");
    const child = terminal
      ? spawn("script", ["-qec", `exec ${command}`, "/dev/null"], options)
      : spawn(process.execPath, [RBS, ...args], options);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
      });
    const running: Running = {
      child,
      ended: new Promise((resolve) =>
        child.once("close", (code) =>
          resolve({
            code,
            ...output,
            get json() {
              return JSON.parse(output.stdout);
            },
          }),
        ),
      ),
      prints: (pattern) =>
        vi.waitFor(
          () => {
            const found = pattern.exec(output.stdout + output.stderr);
            if (!found) throw new Error(`${pattern} is not in:\n${output.stdout}${output.stderr}`);
            return found;
          },
          { timeout: 60_000 },
        ),
      pressCtrlC: () => void process.kill(-Number(child.pid), "SIGINT"),
    };
    this.#running.push(running);
    return running;
  }

  /** Starts a server on a free port, and takes a token for it. */
  async serve(...flags: string[]): Promise<Running & { url: string }> {
    const server = this.start(["serve", "--port", "0", ...flags]);
    const [url] = await server.prints(/http:\/\/127\.0\.0\.1:\d+/);
    this.env.RBS_TOKEN ??= (await this.rbs(["token", "create"])).stdout.trim();
    return { ...server, url };
  }

  /** The command lines, on Linux, that name this user's folder: Postgres, sandboxes and git. */
  async processes(): Promise<string[]> {
    const ids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
    const lines = await Promise.all(ids.map((id) => readFile(`/proc/${id}/cmdline`, "utf8").catch(() => "")));
    return lines.filter((line) => line.includes(this.folder));
  }

  async #leave(): Promise<void> {
    for (const { child } of this.#running) child.kill("SIGHUP");
    await Promise.all(this.#running.map(({ ended }) => ended));
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
