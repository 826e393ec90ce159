import { joinInSteps, runInSlices } from "@rbs/text";
import { GitError } from "./errors.ts";
import { gitLauncher } from "./launcher/launcher.ts";
import { type ProgressLimit, type ProgressWatch, watchProgress } from "./progress.ts";

export interface GitOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Travels in the environment, so it shows in no process list. */
  config?: [key: string, value: string][];
  /** Reads the machine's own git settings: for remotes, signing keys and people's checkouts. */
  userConfig?: boolean;
  input?: Uint8Array | string;
  /** Git is stopped once it has printed more than this. */
  maxBytes?: number;
  /** Also takes the terminal away, so that ssh cannot ask a question on it. */
  timeoutMs?: number;
  /** This and `signal` end git as its time limit does, and need one. */
  progress?: ProgressLimit;
  signal?: AbortSignal;
}

export interface GitResult {
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
  truncated: boolean;
  timedOut: boolean;
}

const MAX_STDERR = 16_384;

const FIXED_CONFIG: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["core.quotePath", "false"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
  ["safe.directory", "*"],
];

/** Other `GIT_` variables would point git at the repository of whoever started us, such as a hook. */
const INHERITED = /^GIT_(SSH|SSL_|PROXY_|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

function environmentFor(options: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("GIT_") || INHERITED.test(name),
  );
  const config = [...FIXED_CONFIG, ...(options.config ?? [])];
  if (!options.userConfig) config.push(["core.attributesFile", "/dev/null"]);
  return {
    ...Object.fromEntries(inherited),
    ...(options.userConfig ? {} : { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }),
    LC_ALL: "C",
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS_REQUIRE: "never",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_CONFIG_COUNT: String(config.length),
    ...Object.fromEntries(
      config.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    ...options.env,
  };
}

/** Runs git on this machine, and leaves the exit code to the caller. */
export function tryGit(args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { progress } = options;
  return progress
    ? watchProgress(progress, (watch) => spawnGit(args, options, watch))
    : spawnGit(args, options);
}

function spawnGit(args: string[], options: GitOptions, watch?: ProgressWatch): Promise<GitResult> {
  const { maxBytes = Number.POSITIVE_INFINITY, timeoutMs, signal } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const { cwd = "/", input } = options;
    const env = { ...environmentFor(options), ...watch?.env };
    const chunks: Buffer[] = [];
    let bytes = 0;
    let stderr = "";
    let timedOut = false;
    const endGroup = (): void => {
      timedOut = true;
      kill("SIGKILL");
    };
    const kill = gitLauncher().launch(
      { args, cwd, env, input, detached: timeoutMs !== undefined },
      (news) => {
        if (news.kind === "stdout") {
          if (bytes > maxBytes) return;
          chunks.push(news.chunk);
          bytes += news.chunk.length;
          if (bytes > maxBytes) kill("SIGTERM");
          return;
        }
        if (news.kind === "stderr") {
          watch?.hear(news.text);
          stderr = (stderr + news.text).slice(-MAX_STDERR);
          return;
        }
        clearTimeout(timer);
        for (const end of ends) end?.removeEventListener("abort", endGroup);
        if (news.kind === "error")
          return reject(new GitError(`Could not run git in ${cwd}: ${news.message}. Is git installed?`));
        const ending = {
          exitCode: news.exitCode,
          stderr: stderr.trim(),
          truncated: bytes > maxBytes,
          timedOut,
        };
        resolve(
          runInSlices(joinInSteps(chunks)).then((all) => ({ ...ending, stdout: all.subarray(0, maxBytes) })),
        );
      },
    );
    const timer = timeoutMs === undefined ? undefined : setTimeout(endGroup, timeoutMs);
    const ends = [signal, watch?.silenced];
    for (const end of ends) end?.addEventListener("abort", endGroup);
  });
}

export function failure(command: string | undefined, result: GitResult): GitError {
  return new GitError(`git ${command} failed: ${result.stderr || `exit code ${result.exitCode}`}`);
}

/** Git, bound to one repository. */
export class Git {
  constructor(private readonly defaults: GitOptions) {}

  static bare(folder: string): Git {
    return new Git({ env: { GIT_DIR: folder } });
  }

  with(options: GitOptions): Git {
    return new Git(this.merged(options));
  }

  try(args: string[], options: GitOptions = {}): Promise<GitResult> {
    return tryGit(args, this.merged(options));
  }

  async bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.try(args, options);
    if (result.exitCode !== 0 && !result.truncated) throw failure(args[0], result);
    return result.stdout;
  }

  /** The output without its last line end. */
  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** For commands that answer "no" with exit code 1, which gives null. */
  async ask(args: string[]): Promise<string | null> {
    const result = await this.try(args);
    if (result.exitCode === 1) return null;
    if (result.exitCode !== 0) throw failure(args[0], result);
    return result.stdout.toString().trim();
  }

  private merged(options: GitOptions): GitOptions {
    return {
      ...this.defaults,
      ...options,
      env: { ...this.defaults.env, ...options.env },
      config: [...(this.defaults.config ?? []), ...(options.config ?? [])],
    };
  }
}

/** Splits `-z` output. `latin1` keeps names that are not UTF-8 intact on their way back to git. */
export function nulFields(output: Buffer, encoding: "utf8" | "latin1" = "utf8"): string[] {
  return output.toString(encoding).split("\0").slice(0, -1);
}

export function nulTerminated(fields: string[], encoding: "utf8" | "latin1" = "utf8"): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(""), encoding);
}

export async function gitVersionProblem(): Promise<string | null> {
  const version = await new Git({}).text(["version"]).catch(() => null);
  if (version === null) return "git is not installed. Install git 2.38 or later.";
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || (major === 2 && minor >= 38) ? null : `Found ${version}; merges need 2.38 or later.`;
}
