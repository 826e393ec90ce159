import type { Duplex } from "node:stream";

export type BackendName = "docker" | "bubblewrap" | "kubernetes" | "host";

export interface Mount {
  /** A folder on the worker. */
  source: string;
  /** Where it appears inside, such as `/workspace`. */
  target: string;
  readOnly: boolean;
}

export interface Limits {
  memoryMb: number;
  cpus: number;
  processes: number;
}

export type Network =
  | { mode: "none" }
  | { mode: "full" }
  | {
      mode: "allowlist";
      /** Host names, `*.example.com` patterns, each with an optional `:port`. */
      hosts: string[];
      /** Hosts that may resolve to a private address. */
      privateHosts?: string[];
      /** Hears of each connection that is asked for, before it is judged. */
      onRequested?: (target: { host: string; port: number }) => void;
      onRefused?: (refusal: { host: string; port: number; reason: string }) => void;
    };

export interface Service {
  name: string;
  image: string;
  env: Record<string, string>;
  /** Runs in the service's own container until it succeeds. */
  healthCheck?: string;
}

export interface RegistryLogin {
  registry: string;
  username: string;
  password: string;
}

export interface SandboxSpec {
  mounts: Mount[];
  network: Network;
  image?: string;
  env?: Record<string, string>;
  limits?: Partial<Limits>;
  /** Started beside the sandbox and reached on `localhost`. */
  services?: Service[];
  /** A subagent joins its parent's network, to reach the same services. */
  parent?: Sandbox;
  registryLogins?: RegistryLogin[];
  /** PEM text that programs inside should trust. */
  caCertificate?: string;
  /** Files and folders of this machine that bubblewrap shows read-only, at their own paths, if they exist. */
  toolchain?: string[];
  /** Image pulls and builds. */
  onProgress?: (text: string) => void;
  /** Hears that a service has ended while the sandbox lives, with its exit code and the end of its log. */
  onServiceExit?: (report: string) => void;
  signal?: AbortSignal;
}

export interface ExecOptions {
  /** Absolute, or relative to the workspace, which is the default. */
  cwd?: string;
  env?: Record<string, string>;
  /** Without it, stdin is empty. */
  stdin?: Uint8Array | string;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Sends stderr into stdout, in the order written. */
  mergeStderr?: boolean;
  /**
   * For our own POSIX scripts, which leave no process behind and write little to stderr. A copy of the sandbox's `sh`
   * runs them, without bash or a session of their own, which saves four programs' starts. `mergeStderr` overrides it.
   */
  plain?: boolean;
  /** Of a longer stream, the first and last half of this many bytes come back. */
  maxOutputBytes?: number;
  onOutput?: (chunk: Buffer) => void;
}

export interface ExecResult {
  /** Null when the command was killed. */
  exitCode: number | null;
  ended: "exited" | "timeout" | "aborted";
  stdout: Buffer;
  stderr: Buffer;
  /** Set when stdout was cut: `stdout` is then `headBytes` of head, followed by the tail. */
  overflow?: { totalBytes: number; headBytes: number; path: string };
  /** Names each limit of the sandbox that was reached while it ran, and its value. */
  limitNotice?: string;
}

export interface BackgroundCommand {
  /** The file inside the sandbox that collects its output. */
  outputPath: string;
  finished: Promise<ExecResult>;
  kill(): Promise<void>;
}

/** A long-lived program with two-way pipes, such as an MCP server. */
export interface PipedProcess {
  /** Once the program has ended this rejects, but only after `finished` has said why. */
  write(data: Uint8Array | string): Promise<void>;
  onData(listener: (chunk: Buffer) => void): void;
  finished: Promise<{ exitCode: number | null; stderr: string }>;
  kill(): Promise<void>;
}

export interface TerminalSize {
  rows: number;
  columns: number;
}

export interface StreamOptions extends Pick<ExecOptions, "cwd" | "env"> {
  /** Runs the command in a pseudo-terminal of this size, instead of on pipes. */
  terminal?: TerminalSize;
  /** Without it, stderr is dropped. Pausing the stream holds stderr back too. */
  onStderr?: (chunk: Buffer) => void;
}

/** A program's stdin and stdout as a stream, with backpressure both ways. Destroying it kills the program. */
export interface StreamedProcess extends Duplex {
  /** All that the program started has ended by then. The code is null if it was killed. */
  readonly finished: Promise<{ exitCode: number | null }>;
  resize(size: TerminalSize): void;
  kill(): Promise<void>;
}

export interface FileInfo {
  /** Symlinks are followed; a broken one counts as missing. */
  kind: "file" | "directory" | "other";
  size: number;
}

/** Every method rejects with `SandboxDiedError` once the sandbox is gone. */
export interface Sandbox {
  readonly backend: BackendName;
  readonly alive: boolean;
  /** What commands must call a mount's target. Only the `host` backend changes it. */
  pathOf(target: string): string;
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
  start(command: string, options?: ExecOptions): Promise<BackgroundCommand>;
  openProcess(command: string, options?: Pick<ExecOptions, "cwd" | "env">): Promise<PipedProcess>;
  /** Far quicker for each write than `openProcess`, but the image needs perl or python3. */
  openStream(command: string, options?: StreamOptions): Promise<StreamedProcess>;
  /** Paths are absolute or relative to the workspace. Null when there is no such file. */
  readFile(path: string, range?: { offset?: number; maxBytes?: number }): Promise<Buffer | null>;
  /** Makes missing folders, and keeps the mode of a file that exists. */
  writeFile(path: string, data: Uint8Array | string): Promise<void>;
  stat(path: string): Promise<FileInfo | null>;
  /** Ends every process inside. Safe to call twice. */
  close(): Promise<void>;
}

export interface SandboxProvider {
  readonly backend: BackendName;
  /** False where a mount starts as an empty volume instead of showing the worker's folder. */
  readonly sharesFolders: boolean;
  /** What this backend does not enforce here, in sentences for an admin. */
  readonly warnings?: readonly string[];
  start(spec: SandboxSpec): Promise<Sandbox>;
  /** Removes this installation's sandboxes whose worker is not listed. Returns how many. */
  reap(liveWorkerIds: string[]): Promise<number>;
}

export interface ProviderOptions {
  /** `auto` takes Docker, else bubblewrap, and never `host`. */
  choice: "auto" | BackendName;
  /** With `workerId`, labels each container and pod, for `reap`. */
  installationId: string;
  workerId: string;
  /** For a spec that names none. Docker builds its own default; Kubernetes needs one. */
  defaultImage?: string;
  /** `unix://`, `tcp://` or `npipe://`. Default: `DOCKER_HOST`, then Docker's current context. */
  dockerHost?: string;
  /** How long the Docker engine may take to answer a request. Default 60 s. */
  answerTimeoutMs?: number;
  /** How long a pull or a build on the Docker engine may make no progress. Default 600 s. */
  stallTimeoutMs?: number;
  /** A Docker runtime or a Kubernetes RuntimeClass, such as gVisor's `runsc`. */
  containerRuntime?: string;
  /**
   * For a worker in a container: the engine's path for each of the worker's folders.
   * Default: read from the mounts of the worker's own container.
   */
  pathMap?: Record<string, string>;
  kubernetes?: {
    /** Default: the namespace of the current context, or of the worker's own pod. */
    namespace?: string;
    /** Default: `KUBECONFIG`, `~/.kube/config`, then the pod's service account. */
    kubeconfig?: string;
  };
}
