import { z } from "zod";
import { type EventOf, LEAD, type SessionEvent } from "../events/index.ts";
import { callsOf, firstLine, memberIdOf } from "../team/index.ts";
import { isTestTool, readTestCommand } from "./test-commands.ts";

export const CheckRun = z.object({
  /** The repository's check command, a `before_finish` hook, or a test that an agent ran. */
  kind: z.enum(["check", "hook", "command"]),
  command: z.string(),
  /** The lead or teammate whose files it ran on. */
  chain: z.string(),
  agentId: z.string(),
  seq: z.number(),
  /** `unknown` when the exit code was another command's. */
  verdict: z.enum(["passed", "failed", "unknown"]),
  /** The first few files that changed after it. */
  changedAfter: z.array(z.string()),
});
export type CheckRun = z.infer<typeof CheckRun>;

interface Run extends CheckRun {
  /** The call or the commit whose checkpoint is no change: it is what ran, or what was checked. */
  own: string;
}

interface OpenCommand {
  /** A call, or the background command that it became. */
  key: string;
  command: string;
  exitCodeTells: boolean;
  /** The chain of a background command. Files that change while it runs may or may not have been tested. */
  runsOn?: string;
  changedAfter: CheckRun["changedAfter"];
  isWait?: boolean;
}

export interface Checks {
  runs: Run[];
  open: OpenCommand[];
}

export const NO_CHECKS: Checks = { runs: [], open: [] };

const MAX_RUNS = 200;
const MAX_OPEN = 200;
const MAX_CHANGED_PATHS = 10;
const BACKGROUND_ID = /\bwith id ([\w-]+)/;

function recorded(checks: Checks, run: Run): Checks {
  const isSame = ({ kind, chain, command }: Run): boolean =>
    kind === run.kind && chain === run.chain && command === run.command;
  const runs = [...checks.runs.filter((other) => !isSame(other)), run];
  const oldest = runs.length > MAX_RUNS ? runs.find(({ kind }) => kind === "command") : undefined;
  return { ...checks, runs: runs.filter((other) => other !== oldest) };
}

export function foldChecks(checks: Checks, event: SessionEvent): Checks {
  const agentId = event.agentId ?? LEAD;
  const place = { agentId, chain: memberIdOf(agentId), seq: event.seq, changedAfter: [] };
  switch (event.type) {
    case "model.reply":
      return event.discarded ? checks : withCallsOf(checks, event);
    case "tool.finished":
      return withResult(checks, event, place);
    case "hook.ran":
      if (event.on !== "before_finish") return checks;
      return recorded(checks, {
        ...place,
        kind: "hook",
        command: event.name,
        verdict: verdictOf(event.ok),
        own: "",
      });
    case "check.ran": {
      const { command, teammate, ok, checkpoint } = event;
      // A red merge check leaves the lead's files alone, and stands until that teammate's next merge.
      const runs = checks.runs.filter((run) => run.kind !== "check" || run.chain !== teammate);
      const chain = ok ? LEAD : (teammate ?? LEAD);
      return recorded(
        { ...checks, runs },
        { ...place, chain, kind: "check", command, verdict: verdictOf(ok), own: checkpoint },
      );
    }
    case "checkpoint":
      return withChange(checks, event);
    default:
      return checks;
  }
}

function verdictOf(ok: boolean): CheckRun["verdict"] {
  return ok ? "passed" : "failed";
}

function withCallsOf(checks: Checks, { content, agentId }: EventOf<"model.reply">): Checks {
  const opened = callsOf(content).flatMap(({ id, name, input }): OpenCommand[] => {
    const { command, id: waited } = (input ?? {}) as { command?: unknown; id?: unknown };
    const key = `${agentId} ${id}`;
    const background = checks.open.find(
      (open) => name === "wait_for_command" && open.key === `${agentId} #${waited}`,
    );
    if (background) return [{ ...background, key, isWait: true }];
    if (name !== "run_terminal_command" || typeof command !== "string") return [];
    const test = readTestCommand(command);
    return test
      ? [{ key, command: firstLine(command.replace(/\s*\n\s*/g, "; "), 300), ...test, changedAfter: [] }]
      : [];
  });
  return opened.length === 0 ? checks : { ...checks, open: [...checks.open, ...opened].slice(-MAX_OPEN) };
}

function withResult(
  checks: Checks,
  result: EventOf<"tool.finished">,
  place: Pick<Run, "agentId" | "chain" | "seq" | "changedAfter">,
): Checks {
  const { name, summary, output, isError, exitCode, callId } = result;
  const run = { ...place, kind: "command" as const, own: callId };
  const wasRefused = isError && output.startsWith("Not run");
  if (isTestTool(name) && !wasRefused)
    return recorded(checks, { ...run, command: `${name} ${summary}`.trim(), verdict: verdictOf(!isError) });
  const call = checks.open.find(({ key }) => key === `${result.agentId} ${callId}`);
  if (!call) return checks;
  const open = checks.open.filter((other) => other !== call);
  const hasEnded = typeof exitCode === "number" || isError;
  if (wasRefused || (call.isWait && !hasEnded)) return { ...checks, open };
  if (!hasEnded) {
    const key = `${result.agentId} #${BACKGROUND_ID.exec(output)?.[1]}`;
    return {
      ...checks,
      open: [...open.filter((other) => other.key !== key), { ...call, key, runsOn: place.chain }],
    };
  }
  const verdict = isError || call.exitCodeTells ? verdictOf(!isError) : "unknown";
  return recorded(
    { ...checks, open },
    { ...run, command: call.command, verdict, changedAfter: call.changedAfter },
  );
}

function withChange(checks: Checks, checkpoint: EventOf<"checkpoint">): Checks {
  const paths = checkpoint.files.map(({ path }) => path).filter((path) => !path.startsWith(".rbs/memory/"));
  if (paths.length === 0) return checks;
  const { chain, commit, callIds, source } = checkpoint;
  const outdated = <Item extends Pick<Run, "changedAfter">>(item: Item): Item => {
    if (item.changedAfter.length >= MAX_CHANGED_PATHS) return item;
    return {
      ...item,
      changedAfter: [...new Set([...item.changedAfter, ...paths])].slice(0, MAX_CHANGED_PATHS),
    };
  };
  const outdates = (run: Run): boolean =>
    run.own !== commit &&
    !callIds.includes(run.own) &&
    (chain === run.chain || (chain === LEAD && source !== run.chain));
  return {
    runs: checks.runs.map((run) => (outdates(run) ? outdated(run) : run)),
    open: checks.open.map((open) => (open.runsOn === chain ? outdated(open) : open)),
  };
}
