import type { ExecOptions, Sandbox } from "@rbs/sandbox";

const TIMEOUT_MS = 15 * 60_000;

export class ScriptError extends Error {
  override readonly name = "ScriptError";
}

/** Runs one of our own scripts, and gives its output. `purpose` completes "Could not …". */
export async function runScript(
  sandbox: Sandbox,
  purpose: string,
  script: string,
  options: ExecOptions = {},
): Promise<string> {
  const result = await sandbox.exec(`set -e\n${script}`, { timeoutMs: TIMEOUT_MS, ...options });
  options.signal?.throwIfAborted();
  if (result.exitCode === 0 && !result.overflow) return result.stdout.toString();
  throw new ScriptError(
    `Could not ${purpose}: ${result.stderr.toString().trim().slice(-2000) || result.ended}`,
  );
}
