import {
  hasUnmergedWork,
  LEAD,
  messageOf,
  Refusal,
  type Repository,
  type SessionDetail,
} from "@rbs/protocol";
import { addJob, getRepository, getSession, withSession } from "@rbs/store";
import { isOnThisMachine } from "../repositories/mirrors.ts";
import type { Runtime } from "../runtime.ts";
import { fetchCommit, sessionGit, startOf } from "../sessions/session-git.ts";
import { requireAgent } from "../team/states.ts";
import { commitLeadChain } from "./commit-lead.ts";
import { commitUnmerged } from "./commit-unmerged.ts";
import { pushBranches } from "./push.ts";

export const PUBLISH_JOB = "publish-result";

export interface PublishOptions {
  /** The lead's final text, for the commit's message. */
  text?: string;
  /** The team has finished, so what is unmerged now gets a branch of its own. */
  final?: boolean;
  /** Pushes to a remote even if nothing else asks for it. */
  push?: boolean;
}

function isUntouched(session: SessionDetail): boolean {
  const { team, result, unmerged } = session;
  const moved =
    requireAgent(team, LEAD).head !== startOf(session).firstCommit || team.agents.some(hasUnmergedWork);
  return !moved && !result && unmerged.length === 0;
}

function pushesByItself(session: SessionDetail, repository: Repository): boolean {
  // On one of the repository's own branches, a fork's code would run in its CI, with its secrets.
  if (session.options.untrustedCode) return false;
  return (
    isOnThisMachine(repository) ||
    repository.settings.autoPush ||
    !!session.options.push ||
    session.pushed.length > 0
  );
}

/** Brings the branches up to date with the chains. It may be called by any process, any number of times. */
export async function publishOrThrow(
  runtime: Runtime,
  sessionId: string,
  options: PublishOptions,
): Promise<void> {
  const session = await getSession(runtime.db, sessionId);
  if (isUntouched(session)) return;
  const repository = await getRepository(runtime.db, session.repositoryId);
  const { git, mirror } = await sessionGit(runtime, sessionId);
  const { baseCommit } = startOf(session);
  if (!(await git.has(baseCommit))) await fetchCommit(mirror, baseCommit);
  const context = { runtime, session, repository, git };
  await commitLeadChain(context, options.text ?? "");
  if (options.final) await commitUnmerged(context);
  if (options.push || pushesByItself(session, repository)) await pushBranches(runtime, sessionId);
}

/** The work is safe in its checkpoints, so a fault here is shown and retried, and fails nothing. */
export async function publishResult(
  runtime: Runtime,
  sessionId: string,
  options: PublishOptions = {},
): Promise<void> {
  try {
    await publishOrThrow(runtime, sessionId, options);
  } catch (error) {
    const retried = !(error instanceof Refusal) || error.code === "unavailable";
    const text = `The branch is not up to date. ${messageOf(error)}${retried ? "\nIt will be tried again." : ""}`;
    await withSession(
      runtime.db,
      sessionId,
      async (tx) => {
        tx.append({ type: "notice", agentId: null, level: "error", text });
        if (retried)
          await addJob(tx.sql, PUBLISH_JOB, { sessionId, options }, { key: `${PUBLISH_JOB}:${sessionId}` });
      },
      { onlyAgents: [] },
    );
  }
}

/** Pushes because a person asked, and names the branch. */
export async function pushResult(runtime: Runtime, sessionId: string): Promise<string> {
  const { status } = await getSession(runtime.db, sessionId, []);
  await publishOrThrow(runtime, sessionId, {
    push: true,
    final: status !== "running" && status !== "waiting",
  });
  const { branch, unmerged } = await getSession(runtime.db, sessionId, []);
  const name = branch ?? unmerged[0]?.branch;
  if (!name) throw new Refusal("conflict", "There is nothing to push: this session has changed no file.");
  return name;
}
