/** The sandbox is gone, with every process and unmounted file in it. Start another. */
export class SandboxDiedError extends Error {
  override readonly name = "SandboxDiedError";
}

/** A sandbox or its backend could not start. The message says how to mend it. */
export class SandboxStartError extends Error {
  override readonly name = "SandboxStartError";
}

/** A file could not be read or written. The sandbox itself is fine. */
export class SandboxFileError extends Error {
  override readonly name = "SandboxFileError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
