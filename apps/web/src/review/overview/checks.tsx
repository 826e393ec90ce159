import { type CheckRun, LEAD } from "@rbs/protocol";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { stepHref, useSession } from "@/session/session-context.tsx";
import { plural, type State, StateBadge, type Tone } from "@/ui/index.ts";
import { Aside, List, Main } from "./list.tsx";

const VERDICTS: Record<CheckRun["verdict"], { state: State; word: string }> = {
  passed: { state: "done", word: "Passed" },
  failed: { state: "failed", word: "Failed" },
  unknown: { state: "waiting", word: "Unknown" },
};

/** What the runs say about the files as they are now. A teammate's run was on other files. */
export function testedSummary(checks: CheckRun[]): { word: string; tone: Tone; note: string } {
  const onResult = checks.filter(({ chain }) => chain === LEAD);
  const current = onResult.filter(({ changedAfter }) => changedAfter.length === 0);
  const passed = current.filter(({ verdict }) => verdict === "passed");
  const failed = (passed.length > 0 ? current : onResult).filter(({ verdict }) => verdict === "failed");
  if (failed.length > 0)
    return { word: "Failing", tone: "danger", note: `${plural(failed.length, "check")} failed` };
  if (passed.length > 0) return { word: "Passing", tone: "success", note: "On the final files" };
  if (current.length > 0) return { word: "Unknown", tone: "attention", note: "The exit code was hidden" };
  if (onResult.length > 0) return { word: "Outdated", tone: "attention", note: "Files changed after" };
  return {
    word: "Not tested",
    tone: "muted",
    note: checks.length > 0 ? "Only before merging" : "No test ran",
  };
}

function whereOf({ kind, chain, agentId }: CheckRun): string {
  if (kind === "check") return chain === LEAD ? "Repository check" : `Merging ${chain}`;
  return kind === "hook" ? `Hook, ${agentId}` : agentId;
}

function caveatOf({ verdict, changedAfter }: CheckRun): string | null {
  if (changedAfter.length > 0) return `Files changed after it: ${changedAfter.join(", ")}`;
  return verdict === "unknown" ? "A pipe or a later command hid its exit code. Read its output." : null;
}

export function Checks({ checks }: { checks: CheckRun[] }): ReactNode {
  const { id } = useSession();
  const rank = ({ chain, changedAfter, verdict }: CheckRun): number =>
    (chain === LEAD ? 0 : 4) + (changedAfter.length > 0 ? 2 : 0) + (verdict === "failed" ? 0 : 1);
  return (
    <List
      title="Checks and tests"
      items={checks.toSorted((a, b) => rank(a) - rank(b) || b.seq - a.seq)}
      empty="No check or test command ran."
    >
      {(run) => ({
        href: stepHref(id, run.agentId, run.seq),
        cells: (
          <>
            <StateBadge {...VERDICTS[run.verdict]} className="w-20" />
            <Main code text={run.command} />
            <Aside>{whereOf(run)}</Aside>
            {caveatOf(run) && (
              <span className="flex min-w-0 basis-full items-center gap-1.5 pt-1 text-attention text-xs md:pl-23">
                <TriangleAlert className="size-3.5" />
                <span className="truncate">{caveatOf(run)}</span>
              </span>
            )}
          </>
        ),
      })}
    </List>
  );
}
