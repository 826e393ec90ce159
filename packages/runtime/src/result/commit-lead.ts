import type { Packed } from "@rbs/git";
import { type EventOf, LEAD, type NewEvent } from "@rbs/protocol";
import { eachEvent, readEvents, withSession } from "@rbs/store";
import { startOf } from "../sessions/session-git.ts";
import { requireAgent } from "../team/states.ts";
import { resultBranchName } from "./branch-name.ts";
import { type CommitPlan, type ResultContext, subjectOf, writeCommit } from "./commit-writer.ts";
import { MEMORY_PATHS } from "./diff.ts";

type Checkpoint = EventOf<"checkpoint">;

/** One commit's worth of the lead's chain: a merge, or the lead's own steps up to one. */
interface Stretch {
  last: Checkpoint;
  /** The real commit that it took in, if the base moved during it. */
  newBase: string | null;
}

function stretchesOf(checkpoints: Checkpoint[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const checkpoint of checkpoints) {
    const open = stretches.at(-1);
    const newBase = checkpoint.kind === "update_base" ? (checkpoint.source ?? null) : null;
    if (!open || open.last.kind === "merge" || checkpoint.kind === "merge")
      stretches.push({ last: checkpoint, newBase });
    else Object.assign(open, { last: checkpoint, newBase: newBase ?? open.newBase });
  }
  return stretches;
}

/** Gives the result branch the commits that it lacks. The log says which, so any process can do it, at any time. */
export async function commitLeadChain(context: ResultContext, finalText: string): Promise<void> {
  const { runtime, session, repository, git } = context;
  const { result } = session;
  const { firstCommit } = startOf(session);
  const head = requireAgent(session.team, LEAD).head;
  if (head === (result?.checkpoint ?? firstCommit)) return;

  let origin: EventOf<"session.prepared"> | undefined;
  let pending: Checkpoint[] = [];
  for await (const event of eachEvent(runtime.db, session.id, {
    agentId: LEAD,
    types: "session.prepared,checkpoint",
  })) {
    if (event.type === "session.prepared") origin = event;
    if (event.type !== "checkpoint") continue;
    if (event.commit === result?.checkpoint) pending = [];
    else pending.push({ ...event, patch: "" });
  }
  if (!origin) return;

  let base = result?.baseCommit ?? origin.baseCommit;
  const ownChanges = result ? null : await commitUncommitted(context, origin);
  let tip = result?.commit ?? ownChanges?.commit ?? base;
  const made: { packed: Packed; event: NewEvent }[] = [];
  let newBase: string | null = null;
  for (const stretch of stretchesOf(pending)) {
    const { last } = stretch;
    newBase = stretch.newBase ?? newBase;
    // A base update hands the lead conflict markers, which never reach the branch.
    if (newBase && (await git.newConflictMarkers(firstCommit, last.commit)).length > 0) continue;
    const words = await wordsFor(context, last, finalText, !result && made.length === 0);
    const parents = newBase ? (tip === base ? [newBase] : [tip, newBase]) : [tip];
    const packed = await writeCommit(context, {
      checkpoint: last.commit,
      parents,
      base: newBase ?? base,
      at: last.at,
      ...words,
    });
    if (!packed) continue;
    [tip, base, newBase] = [packed.commit, newBase ?? base, null];
    const files = await git.diff(firstCommit, last.commit, { exclude: MEMORY_PATHS, maxPatchBytes: 0 });
    const event: NewEvent = {
      type: "result.committed",
      agentId: null,
      branch: resultBranchName(session, repository),
      commit: tip,
      checkpoint: last.commit,
      baseCommit: base,
      subject: words.subject,
      files: files.length,
      additions: files.reduce((sum, file) => sum + file.additions, 0),
      deletions: files.reduce((sum, file) => sum + file.deletions, 0),
    };
    made.push({ packed, event });
  }
  if (made.length === 0) return;

  await withSession(
    runtime.db,
    session.id,
    (tx) => {
      // Another process got there first, and the next call takes up whatever it left.
      if (tx.team.session.result?.commit !== result?.commit) return;
      if (ownChanges) tx.addPack(ownChanges);
      for (const { packed, event } of made) {
        tx.addPack(packed);
        tx.append(event);
      }
    },
    { onlyAgents: [] },
  );
}

async function commitUncommitted(
  context: ResultContext,
  origin: EventOf<"session.prepared">,
): Promise<Packed | null> {
  if (origin.firstCommit === origin.startCommit) return null;
  return writeCommit(context, {
    checkpoint: origin.firstCommit,
    parents: [origin.baseCommit],
    base: origin.baseCommit,
    subject: "Keep the changes that were uncommitted at the start",
    body: "",
    agentId: null,
    at: origin.at,
  });
}

async function wordsFor(
  { runtime, session }: ResultContext,
  last: Checkpoint,
  finalText: string,
  isFirst: boolean,
): Promise<Pick<CommitPlan, "subject" | "body" | "agentId">> {
  if (last.kind === "update_base")
    return { subject: `Update from ${startOf(session).baseRef}`, body: "", agentId: LEAD };
  if (last.kind !== "merge" || !last.source)
    return {
      subject: subjectOf(isFirst || !finalText ? session.title : finalText),
      body: finalText,
      agentId: LEAD,
    };
  const query = { agentId: last.source, types: "turn.ended", before: last.seq, limit: 1 };
  const [report] = (await readEvents(runtime.db, session.id, query)).events;
  const { description } = requireAgent(session.team, last.source);
  return {
    subject: subjectOf(description),
    body: report?.type === "turn.ended" ? report.text : "",
    agentId: last.source,
  };
}
