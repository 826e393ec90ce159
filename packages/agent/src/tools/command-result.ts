import { StringDecoder } from "node:string_decoder";
import type { ExecResult } from "@rbs/sandbox";
import { z } from "zod";
import type { ToolResult } from "./types.ts";

export const DEFAULT_TIMEOUT_SECONDS = 120;
/** Live output is for a person to glance at; the result has the tail. */
const MAX_STREAMED_BYTES = 1024 * 1024;

export const timeoutSeconds = z.number().min(0).max(86_400).optional();

export function streamTo(onOutput: (text: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  let bytes = 0;
  return (chunk) => {
    if (bytes > MAX_STREAMED_BYTES) return;
    bytes += chunk.length;
    const text = decoder.write(chunk);
    if (text) onOutput(bytes > MAX_STREAMED_BYTES ? `${text}\n[Live output stops here.]\n` : text);
  };
}

export function withNotice(output: string, notice: string): string {
  return `${output}${output === "" || output.endsWith("\n") ? "" : "\n"}[${notice}]`;
}

export function commandResult(output: string, { exitCode, ended }: ExecResult): ToolResult {
  if (ended === "timeout") {
    const notice =
      "Timed out, and was killed with all its processes. Raise timeout_seconds, or run it with background.";
    return { output: withNotice(output, notice), isError: true };
  }
  if (exitCode === null) return { output: withNotice(output, "Killed."), isError: true };
  return {
    output: withNotice(output, `Exit code ${exitCode}`),
    exitCode,
    ...(exitCode !== 0 && { isError: true }),
  };
}
