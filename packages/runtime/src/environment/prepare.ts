import { StringDecoder } from "node:string_decoder";
import { cleanText, screenText, withColours, withoutEscapes } from "@rbs/agent";
import type { EventOf, Repository } from "@rbs/protocol";
import type { ExecResult, Sandbox } from "@rbs/sandbox";
import { maskerFor } from "../secrets/masking.ts";
import { overLimit, watchDisk } from "./disk.ts";
import type { EnvironmentSpec } from "./spec.ts";

const LOG_BYTES = 60_000;
const FAILURE_TAIL = 4000;

export interface TimeLimit {
  minutes: number;
  advice?: string;
}

export function needsPreparing({ settings }: Repository): boolean {
  return settings.setupCommand !== "" || settings.startCommand !== "" || settings.services.length > 0;
}

export interface CommandLog {
  ok: boolean;
  output: string;
  coloured?: string;
  durationMs: number;
}

/** The words at a cut are dropped: half a secret would not be masked. */
function outputOf({ stdout, overflow }: ExecResult): string {
  if (!overflow) return stdout.toString();
  const head = stdout.toString("utf8", 0, overflow.headBytes);
  const tail = stdout.toString("utf8", overflow.headBytes);
  const wholeHead = head.slice(0, Math.max(head.lastIndexOf("\n"), head.lastIndexOf("\r"), 0));
  return `${wholeHead}\n[about ${overflow.totalBytes - stdout.length} bytes left out]${tail.replace(/^[^\r\n]*/, "")}`;
}

/** Runs one of an admin's commands within the limits on time and disk, showing its output as it comes. The log is masked. */
export async function runLogged(
  spec: EnvironmentSpec,
  sandbox: Sandbox,
  command: string,
  { minutes, advice = "" }: TimeLimit = { minutes: 30 },
  maxOutputBytes: number = LOG_BYTES,
): Promise<CommandLog> {
  const { id, settings } = spec.repository;
  const masker = await maskerFor(spec.runtime, id);
  const start = performance.now();
  const decoder = new StringDecoder();
  const plain = withoutEscapes();
  const full = new AbortController();
  const endWatch = watchDisk(sandbox, settings.diskMb, (used) =>
    full.abort(overLimit(used, settings.diskMb)),
  );
  const result = await sandbox
    .exec(command.replaceAll("\r\n", "\n"), {
      mergeStderr: true,
      timeoutMs: minutes * 60_000,
      maxOutputBytes,
      signal: AbortSignal.any([spec.signal, full.signal]),
      onOutput: (chunk) => spec.onProgress(plain(decoder.write(chunk))),
    })
    .finally(endWatch);
  spec.signal.throwIfAborted();
  const endings = {
    exited: result.exitCode === 0 ? "" : `\n[Exit code ${result.exitCode}]`,
    timeout: `\n[Ended after ${minutes} minutes.${advice && ` ${advice}`}]`,
    aborted: `\n[Ended. ${full.signal.reason}]`,
  };
  const printed = cleanText(outputOf(result));
  const limit = result.limitNotice ? `\n[${result.limitNotice}]` : "";
  const output = screenText(printed, (text) => masker.mask(text)) + limit + endings[result.ended];
  return {
    ok: result.exitCode === 0,
    output,
    coloured: withColours(output, printed),
    durationMs: Math.round(performance.now() - start),
  };
}

type Phase = EventOf<"sandbox.prepared">["phase"];

const FAILED: Record<Phase, string> = {
  setup: "The set-up command failed",
  start: "The start command failed",
  service: "A service did not start",
};

/** Puts a phase in the transcript. Gives what went wrong, or null. */
export function reportPhase(
  spec: EnvironmentSpec,
  phase: Phase,
  command: string,
  log: CommandLog,
  cached = false,
): string | null {
  spec.log({ type: "sandbox.prepared", phase, command, cached, ...log });
  return log.ok ? null : `${FAILED[phase]}:\n${log.output.slice(-FAILURE_TAIL)}`;
}

export function reportCachedSetup(spec: EnvironmentSpec, start: number): void {
  const log = { ok: true, output: "", durationMs: Math.round(performance.now() - start) };
  reportPhase(spec, "setup", spec.repository.settings.setupCommand, log, true);
}
