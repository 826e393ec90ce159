export class GitError extends Error {
  override name = "GitError";
}

export type RemoteProblem = "invalid-url" | "unreachable" | "denied" | "not-a-repository" | "no-commit";

export class RemoteError extends GitError {
  override name = "RemoteError";

  constructor(
    readonly reason: RemoteProblem,
    message: string,
  ) {
    super(message);
  }
}

export class UnknownRevisionError extends GitError {
  override name = "UnknownRevisionError";
}

export class PatchError extends GitError {
  override name = "PatchError";
}

export interface SizedPath {
  /** A file, or a whole new folder if it ends in a slash. */
  path: string;
  bytes: number;
}

const NAMED_FILES = 10;

export class CheckpointTooLargeError extends GitError {
  override name = "CheckpointTooLargeError";

  constructor(
    /** Largest first. Without these, the checkpoint fits. */
    readonly files: SizedPath[],
    readonly maxBytes: number,
  ) {
    const named = files.slice(0, NAMED_FILES).map((file) => `${file.path} (${formatSize(file.bytes)})`);
    if (files.length > NAMED_FILES) named.push(`${files.length - NAMED_FILES} more`);
    super(
      `The changes pass the checkpoint limit of ${formatSize(maxBytes)}. Not saved: ${named.join(", ")}. ` +
        "Delete them, move them out of the workspace, or list them in .gitignore.",
    );
  }
}

function formatSize(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}
