import { Refusal } from "@rbs/protocol";
import { getRepository, getSession, withSession } from "@rbs/store";
import { credentialsFor } from "../repositories/credentials.ts";
import { isOnThisMachine } from "../repositories/mirrors.ts";
import type { Runtime } from "../runtime.ts";
import { secretValuesOf } from "../secrets/masking.ts";
import { type SessionGit, sessionGit, startOf } from "../sessions/session-git.ts";

/**
 * Pushes the result branch and the unmerged branches, as far as they have been committed, never forcing.
 * The refusal's code is `unavailable` when trying again may help.
 */
export async function pushBranches(runtime: Runtime, sessionId: string): Promise<void> {
  const session = await getSession(runtime.db, sessionId, []);
  const due = [...(session.result ? [session.result] : []), ...session.unmerged].filter(
    ({ branch, commit }) =>
      !session.pushed.some((pushed) => pushed.branch === branch && pushed.commit === commit),
  );
  if (due.length === 0) return;
  const repository = await getRepository(runtime.db, session.repositoryId);
  const { git } = await sessionGit(runtime, sessionId);
  const secrets = await secretValuesOf(runtime, repository.id);
  const credentials = isOnThisMachine(repository) ? undefined : await credentialsFor(runtime, repository);
  for (const { branch, commit } of due) {
    await refuseSecrets(git, startOf(session).baseCommit, commit, secrets);
    const pushed = await git.push({ url: repository.url, credentials }, commit, branch);
    if (pushed.status !== "ok") {
      const why = pushed.status === "moved" ? "it has commits that this session lacks" : pushed.detail;
      throw new Refusal(
        pushed.status === "unreachable" ? "unavailable" : "conflict",
        `${branch} was not pushed: ${why}`,
      );
    }
    await withSession(
      runtime.db,
      sessionId,
      (tx) => tx.append({ type: "result.pushed", agentId: null, branch, commit }),
      {
        onlyAgents: [],
      },
    );
  }
}

/** Every commit counts: a secret that a later one removes would still be in the history. */
async function refuseSecrets(
  git: SessionGit["git"],
  base: string,
  tip: string,
  secrets: string[],
): Promise<void> {
  if (secrets.length === 0) return;
  for (const { commit, parents } of await git.log(tip, { since: base, limit: 10_000 })) {
    const [found] = await git.findAdded(parents[0] ?? base, commit, secrets);
    if (found)
      throw new Refusal(
        "conflict",
        `Not pushed: a commit adds one of the repository's secrets to ${found.path}.`,
      );
  }
}
