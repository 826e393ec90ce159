import type { ExecResult } from "@rbs/sandbox";
import { z } from "zod";
import { ToolError } from "./define-tool.ts";
import { joinEnds, MAX_OUTPUT_CHARS } from "./truncate.ts";
import type { SandboxContext } from "./types.ts";

/** Leaves room for the notices, so that output is cut once only. */
export const MAX_OUTPUT_BYTES = MAX_OUTPUT_CHARS - 1000;
/** What a sandbox keeps of one command's output. */
const KEPT_OUTPUT_BYTES = 16 * 1024 * 1024;
const SCRIPT_TIMEOUT_SECONDS = 60;

/** Text that can be part of a command. */
export const shellText = z
  .string()
  .min(1)
  .refine((text) => !text.includes("\0"), "must not hold a NUL character");

/** Runs one of our own POSIX scripts in the repository's root. */
export async function runScript(
  script: string,
  maxOutputBytes: number,
  { sandbox, signal }: SandboxContext,
): Promise<ExecResult> {
  signal.throwIfAborted();
  const result = await sandbox.exec(script, {
    plain: true,
    signal,
    maxOutputBytes,
    timeoutMs: SCRIPT_TIMEOUT_SECONDS * 1000,
  });
  signal.throwIfAborted();
  if (result.ended === "timeout")
    throw new ToolError(`Gave up after ${SCRIPT_TIMEOUT_SECONDS} seconds. Ask for less at once.`);
  return result;
}

export function describeOutput(
  { stdout, overflow }: Pick<ExecResult, "stdout" | "overflow">,
  decode: (bytes: Buffer) => string = String,
): string {
  if (!overflow) return decode(stdout);
  const kept = overflow.totalBytes > KEPT_OUTPUT_BYTES ? "its first 16 MB" : "it";
  return joinEnds(
    decode(stdout.subarray(0, overflow.headBytes)),
    `The middle of ${overflow.totalBytes} bytes is left out. Read or search ${kept} in ${overflow.path}`,
    decode(stdout.subarray(overflow.headBytes)),
  );
}
