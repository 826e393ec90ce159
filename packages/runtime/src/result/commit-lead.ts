import type { FileDiff, Packed } from "@rbs/git";
import { type EventOf, LEAD, type NewEvent } from "@rbs/protocol";
import { withSession } from "@rbs/store";
import { startOf } from "../sessions/session-git.ts";
import { requireAgent } from "../team/states.ts";
import { resultBranchName } from "./branch-name.ts";
import { CommitMessages, type Words } from "./commit-messages.ts";
import { type ResultContext, writeCommit } from "./commit-writer.ts";
import { MEMORY_PATHS } from "./diff.ts";
import { authorOf, editMessage, editorsBetween } from "./editors.ts";
import { eventsOfType, readResultLog } from "./result-log.ts";
import { lastSeenTip } from "./standing.ts";
import { pendingStretches, type Stretch } from "./stretches.ts";
import { subjectOf } from "./wording.ts";

/** Where the branch stands while its commits are being made. */
interface Position {
  tip: string;
  base: string;
}

/** Gives the result branch the commits that it lacks. False if another process got there first. */
export async function commitLeadChain(context: ResultContext): Promise<boolean> {
  const { runtime, session, repository, git } = context;
  const { result } = session;
  const { firstCommit } = startOf(session);
  const head = requireAgent(session.team, LEAD).head;
  if (head === (result?.checkpoint ?? firstCommit)) return true;

  const log = await readResultLog(runtime, session.id);
  const [origin] = eventsOfType(log, "session.prepared");
  if (!origin) return true;
  const ownChanges = result ? null : await commitUncommitted(context, origin);
  const base = result?.baseCommit ?? origin.baseCommit;
  let at: Position = { base, tip: result?.commit ?? ownChanges?.commit ?? base };
  const messages = new CommitMessages(context, log);
  const packs = ownChanges ? [ownChanges] : [];
  const events: NewEvent[] = [];
  let unresolved: Stretch | undefined;
  for (const next of pendingStretches(log, result?.checkpoint)) {
    const stretch = unresolved ? joined(unresolved, next) : next;
    unresolved = (await hasConflictMarkers(context, stretch)) ? stretch : undefined;
    const made = unresolved ? null : await commitStretch(context, stretch, at, messages);
    if (!made) continue;
    const { packed, subject, wordedBy } = made;
    const before = made.rebased ? made.position.base : at.tip;
    at = made.position;
    const branch = resultBranchName(session, repository);
    if (packed) packs.push(packed);
    const checkpoint = stretch.last.commit;
    const countsOnly = { exclude: MEMORY_PATHS, maxPatchBytes: 0 };
    const [own, files] = await Promise.all([
      git.diff(before, at.tip, countsOnly).then(sizeOf),
      git.diff(firstCommit, checkpoint, countsOnly),
    ]);
    events.push({
      type: "result.committed",
      agentId: null,
      branch,
      commit: at.tip,
      checkpoint,
      baseCommit: at.base,
      subject,
      wordedBy,
      namedUpTo: messages.namedUpTo,
      files: files.length,
      ...sizeOf(files),
      own,
      replaces: made.rebased ? lastSeenTip(session, branch) : undefined,
    });
  }
  if (events.length === 0) return true;

  const { result: won } = await withSession(
    runtime.db,
    session.id,
    (tx) => {
      const latest = tx.team.session.result;
      if (latest?.commit !== result?.commit || latest?.branch !== result?.branch) return false;
      for (const packed of packs) tx.addPack(packed);
      tx.append(...events);
      return true;
    },
    { onlyAgents: [] },
  );
  return won;
}

function sizeOf(files: FileDiff[]): { additions: number; deletions: number } {
  return {
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
  };
}

function joined(earlier: Stretch, later: Stretch): Stretch {
  return {
    first: earlier.first,
    last: later.last,
    firstStep: earlier.firstStep ?? later.firstStep,
    newBase: later.newBase ?? earlier.newBase,
    pulls: [...earlier.pulls, ...later.pulls],
  };
}

/** A base update or a pull hands the lead conflict markers, which never reach the branch. */
async function hasConflictMarkers(
  { session, git }: ResultContext,
  { last, newBase, pulls }: Stretch,
): Promise<boolean> {
  if (!newBase && pulls.length === 0) return false;
  const marked = await git.newConflictMarkers(startOf(session).firstCommit, last.commit);
  const theirs = pulls.at(-1)?.commits.at(-1)?.standIn;
  if (!theirs || marked.length === 0) return marked.length > 0;
  // A person may have pushed a file that is meant to hold markers.
  return (await git.newConflictMarkers(theirs, last.commit)).some((path) => marked.includes(path));
}

interface Made extends Pick<EventOf<"result.committed">, "subject" | "wordedBy"> {
  position: Position;
  /** Null when the branch only moves on to a commit that exists. */
  packed: Packed | null;
  /** The base was rewritten, so the commit starts the branch anew on it. */
  rebased: boolean;
}

async function commitStretch(
  context: ResultContext,
  stretch: Stretch,
  at: Position,
  messages: CommitMessages,
): Promise<Made | null> {
  const { git } = context;
  const { first, last, newBase, pulls } = stretch;
  const pulled = pulls.at(-1)?.commits.at(-1);
  const base = newBase ?? at.base;
  // What a person has rewritten is not brought back. The session's unpushed work is made again on top of theirs.
  const rebased = !pulled && base !== at.base && !(await git.isAncestor(at.base, base));
  const dropsTip = rebased || pulls.some(({ rewritten }) => rewritten) || at.tip === at.base;
  const parents = await git.independent([
    ...(dropsTip ? [] : [at.tip]),
    ...(pulled ? [pulled.commit] : []),
    ...(dropsTip || newBase ? [base] : []),
  ]);
  const [parent = base] = parents;
  const keepMemoryOf = pulled && parents.length === 1 ? parent : (newBase ?? pulled?.commit ?? at.tip);
  const agentId = last.kind === "merge" && last.source ? last.source : LEAD;
  const credits =
    last.by && first === last
      ? { agentId: null, author: authorOf(last.by) }
      : { agentId, coAuthors: await editorsBetween(context, agentId, first.parent, last.commit) };
  const plan = { checkpoint: last.commit, parents, keepMemoryOf, at: last.at, ...credits };

  const { namedUpTo } = messages;
  const words = await wordsFor(context, stretch, parents, messages);
  if (rebased && at.tip !== at.base) {
    const subjects = (await git.log(at.tip, { since: at.base })).map(({ subject }) => subject).reverse();
    words.message = [...subjects, ...(stretch.firstStep ? [words.message] : [])].join("\n\n");
  }
  const packed = await writeCommit(context, { ...plan, message: words.message });
  if (packed)
    return {
      position: { tip: packed.commit, base },
      packed,
      rebased,
      subject: subjectOf(words.message),
      wordedBy: words.wordedBy,
    };
  // Nothing was committed, so what the lead has named is still to come.
  messages.namedUpTo = namedUpTo;
  if (parent === at.tip || at.tip === at.base) return null;
  const [entry] = await git.log(parent, { limit: 1 });
  return {
    position: { tip: parent, base },
    packed: null,
    rebased,
    subject: entry?.subject ?? "",
    wordedBy: "person",
  };
}

function wordsFor(
  { session }: ResultContext,
  { first, last, firstStep, newBase, pulls }: Stretch,
  parents: string[],
  messages: CommitMessages,
): Words | Promise<Words> {
  if (last.kind === "merge" && last.source) return messages.forMerge(last, last.source);
  if (last.by && first === last) return { message: editMessage(last), wordedBy: "person" };
  const pulled = pulls.at(-1);
  const isOnTopOfPull = pulled && parents.length === 1;
  if (firstStep || isOnTopOfPull) {
    // What the commit adds: neither a person's changes nor the base's are the lead's to describe.
    const from = isOnTopOfPull ? pulled.commits.at(-1)?.standIn : firstStep?.parent;
    return messages.forOwnWork(firstStep ?? first, last, from ?? first.parent);
  }
  const message =
    newBase && !pulled
      ? `Update from ${startOf(session).baseRef}`
      : `Merge the commits pushed to ${pulled?.branch}`;
  return { message, wordedBy: "job" };
}

async function commitUncommitted(
  context: ResultContext,
  origin: EventOf<"session.prepared">,
): Promise<Packed | null> {
  if (origin.firstCommit === origin.startCommit) return null;
  return writeCommit(context, {
    checkpoint: origin.firstCommit,
    parents: [origin.baseCommit],
    keepMemoryOf: origin.baseCommit,
    message: "Keep the changes that were uncommitted at the start",
    agentId: null,
    at: origin.at,
  });
}
