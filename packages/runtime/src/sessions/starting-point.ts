import { listUntracked, type Mirror, type Packed, SessionRepository } from "@rbs/git";
import type { Repository, SessionOptions } from "@rbs/protocol";
import { listStartCommits, saveStartTree } from "@rbs/store";
import type { WorkspaceSources } from "@rbs/workspace";
import type { Runtime } from "../process/runtime.ts";
import { sourcesAt } from "../repositories/definitions.ts";
import { mirrorOf } from "../repositories/mirrors.ts";
import { sessionGitFolder } from "./session-git.ts";
import { untrackedNotices } from "./untracked-notices.ts";

export interface StartingPoint {
  baseRef: string;
  baseCommit: string;
  startCommit: string;
  /** A local checkout's uncommitted changes. */
  snapshot: Packed | null;
  sources: WorkspaceSources;
  /** What the person should know of their untracked files. */
  notices: string[];
}

/** Fixes the files and the definitions that a new session starts from, and stores its starting tree. */
export async function startingPoint(
  runtime: Runtime,
  repository: Repository,
  sessionId: string,
  options: SessionOptions,
  askedAt?: number,
): Promise<StartingPoint> {
  const mirror = await mirrorOf(runtime, repository);
  const { head, kind } = await mirror.fetch({ askedAt, headOnly: options.base === undefined });
  const base = await mirror.resolve(options.base);
  const startCommit = await mirror.startCommit(base.commit);
  const fromWorkingTree = options.workingTree && options.base === undefined;
  const untracked = fromWorkingTree && kind === "checkout" ? listUntracked(repository.url) : undefined;
  const [snapshot, notices] = await Promise.all([
    untracked ? mirror.snapshotWorkingTree(startCommit, untracked) : null,
    untracked?.then(untrackedNotices) ?? [],
    storeStartTree(runtime, repository, mirror, startCommit),
  ]);

  const git = snapshot && (await SessionRepository.open(sessionGitFolder(runtime, sessionId), mirror));
  if (snapshot) await git?.addPacks([snapshot]);
  const sources = await sourcesAt(
    git ?? mirror,
    options.definitionsFromDefaultBranch ? head : (snapshot?.commit ?? startCommit),
  );
  return {
    baseRef: base.branch ?? options.base ?? base.commit,
    baseCommit: base.commit,
    startCommit,
    snapshot,
    sources,
    notices,
  };
}

async function storeStartTree(
  runtime: Runtime,
  repository: Repository,
  mirror: Mirror,
  start: string,
): Promise<void> {
  const stored = await listStartCommits(runtime.db, repository.id);
  if (!stored.includes(start))
    await saveStartTree(runtime.db, repository.id, await mirror.startPack(start, stored.at(-1)));
}
