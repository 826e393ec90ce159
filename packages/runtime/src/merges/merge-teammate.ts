import type { MergeOutcome } from "@rbs/protocol";
import { getSession, type SessionTx } from "@rbs/store";
import type { AgentRun } from "../agents/agent-run.ts";
import { saveLateChanges } from "../agents/turn.ts";
import { MEMORY_PATHS } from "../result/diff.ts";
import { publishResult } from "../result/publish.ts";
import { sessionGit, startOf } from "../sessions/session-git.ts";
import { tell } from "../team/mailbox.ts";
import { hasEnded, requireAgent, requireTeammate } from "../team/states.ts";
import { advanceTo } from "./advance.ts";
import { runCheck } from "./check.ts";

/** Commits the merge's outcome together with the caller's own record of it, and returns what that gave. */
export type Conclude<Result> = (work: (tx: SessionTx) => string) => Promise<Result>;

const CHECK_TAIL = 8000;

/** Only the lead's lease holder runs this, so merges happen one at a time. */
export async function mergeTeammate<Result>(
  lead: AgentRun,
  name: string,
  callIds: string[],
  conclude: Conclude<Result>,
): Promise<Result> {
  const { runtime, sessionId, member } = lead;
  await saveLateChanges(lead);
  const { team } = await getSession(runtime.db, sessionId);
  const { id: teammate, head, state } = requireTeammate(team, name);
  const { firstCommit } = startOf(team.session);
  const [ours, theirs] = [member.view.head ?? firstCommit, head ?? firstCommit];
  await member.journal.transact((tx) => tx.append({ type: "merge.started", agentId: lead.id, teammate }));

  const ended = (tx: SessionTx, outcome: MergeOutcome, conflicts: string[] = []): void =>
    tx.append({ type: "merge.finished", agentId: lead.id, teammate, outcome, checkpoint: theirs, conflicts });
  const handBack = (tx: SessionTx, why: string): string => {
    tx.append({ type: "chore.added", agentId: teammate, chore: { kind: "catch_up", commit: ours, why } });
    tell(
      tx,
      teammate,
      `Your work was not merged. ${why}\n\nThe lead's files are now merged into yours. Mend this, then report again.`,
    );
    return hasEnded(requireAgent(tx.team, teammate))
      ? `${teammate} has the details, but is not running: send it a message to restart it.`
      : `${teammate} has been given the details and your files. Merge again after its next report.`;
  };

  const { git } = await sessionGit(runtime, sessionId);
  const labels = { ours: lead.id, theirs: teammate };
  const merged = await git.merge({
    ours,
    theirs,
    message: `Merge ${teammate}`,
    keepOurs: MEMORY_PATHS,
    labels,
  });
  if (merged.kind === "unchanged")
    return conclude((tx) => {
      ended(tx, "nothing");
      return `${teammate} has no changes that you lack${state === "working" ? " yet. It is still working" : ""}.`;
    });
  if (merged.kind === "conflict")
    return conclude((tx) => {
      ended(tx, "conflict", merged.files);
      const why = `It conflicts in ${merged.files.slice(0, 50).join(", ")}: remove every conflict marker there.`;
      return `Not merged: conflict in ${merged.files.slice(0, 50).join(", ")}. ${handBack(tx, why)}`;
    });

  const advance = await advanceTo(lead, ours, merged, { kind: "merge", callIds, source: teammate });
  const check = await runCheck(lead, merged.commit, teammate);
  if (check && !check.ok)
    return conclude((tx) => {
      ended(tx, "check_failed");
      const why = `The check failed on the merged files:\n\n${check.output.slice(-CHECK_TAIL)}`;
      return `Not merged. ${why}\n\n${handBack(tx, why)}`;
    });

  const result = await conclude((tx) => {
    advance.record(tx);
    ended(tx, "merged");
    const files = advance.files.map(
      ({ path, additions, deletions }) => `${path} (+${additions} -${deletions})`,
    );
    const notes = [
      check && "The check passed.",
      state === "working" && "It is still working, so more may come.",
    ];
    return [
      `Merged ${teammate}: ${files.slice(0, 100).join(", ") || "no file changed"}.`,
      ...notes.filter(Boolean),
    ].join(" ");
  });
  await Promise.all([advance.checkOut(), publishResult(runtime, sessionId)]);
  return result;
}
