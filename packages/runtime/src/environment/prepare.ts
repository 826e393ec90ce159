import { AgentFailure, cleanText } from "@rbs/agent";
import type { Repository } from "@rbs/protocol";
import type { ExecResult, Sandbox } from "@rbs/sandbox";
import type { Site } from "./site.ts";

const COMMAND_TIMEOUT_MS = 30 * 60_000;
const LOG_BYTES = 60_000;

export function needsPreparing({ settings }: Repository): boolean {
  return settings.setupCommand !== "" || settings.startCommand !== "" || settings.services.length > 0;
}

export interface CommandLog {
  ok: boolean;
  output: string;
  durationMs: number;
}

function outputOf({ stdout, overflow, ended }: ExecResult): string {
  const cut = overflow?.headBytes ?? stdout.length;
  const gap = overflow ? `\n[${overflow.totalBytes - stdout.length} bytes left out]\n` : "";
  const end = ended === "timeout" ? `\n[Ended after ${COMMAND_TIMEOUT_MS / 60_000} minutes]` : "";
  return cleanText(`${stdout.toString("utf8", 0, cut)}${gap}${stdout.toString("utf8", cut)}${end}`);
}

/** Runs one of an admin's commands, showing its output as it comes. */
export async function runLogged(site: Site, sandbox: Sandbox, command: string): Promise<CommandLog> {
  const start = performance.now();
  const result = await sandbox.exec(command.replaceAll("\r\n", "\n"), {
    mergeStderr: true,
    timeoutMs: COMMAND_TIMEOUT_MS,
    maxOutputBytes: LOG_BYTES,
    signal: site.signal,
    onOutput: (chunk) => site.onProgress(chunk.toString()),
  });
  site.signal.throwIfAborted();
  return {
    ok: result.exitCode === 0,
    output: outputOf(result),
    durationMs: Math.round(performance.now() - start),
  };
}

export async function runPhase(
  site: Site,
  sandbox: Sandbox,
  phase: "setup" | "start",
  command: string,
): Promise<void> {
  const log = await runLogged(site, sandbox, command);
  site.log({ type: "sandbox.prepared", phase, command, cached: false, ...log });
  if (!log.ok)
    throw new AgentFailure(
      `The ${phase === "setup" ? "set-up" : "start"} command failed:\n${log.output.slice(-2000)}`,
    );
}
