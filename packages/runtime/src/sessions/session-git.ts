import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Mirror, SessionRepository } from "@rbs/git";
import { Refusal, type SessionView } from "@rbs/protocol";
import { getRepository, getSession, readPacks, readStartPacks, repositoryUrlOfSession } from "@rbs/store";
import type { SessionGit, Synced } from "../process/caches.ts";
import type { Runtime } from "../process/runtime.ts";
import { mirrorOf } from "../repositories/mirrors.ts";

export function sessionGitFolder(runtime: Runtime, sessionId: string): string {
  return join(runtime.settings.home, "sessions", `${sessionId}.git`);
}

export function startOf(session: SessionView): NonNullable<SessionView["start"]> {
  if (!session.start) throw new Refusal("conflict", "This session has no files yet.");
  return session.start;
}

/** A bare repository with every commit that the session has stored so far. It is a cache of Postgres. */
export function sessionGit(runtime: Runtime, sessionId: string): Promise<SessionGit> {
  const synced = runtime.caches.sessionRepositories;
  const previous = synced.get(sessionId)?.catch(() => undefined);
  const next = Promise.resolve(previous).then(async (known) => {
    const isIntact = known && existsSync(known.git.folder) && existsSync(known.mirror.folder);
    const isCurrent = isIntact && known.mirror.url === (await repositoryUrlOfSession(runtime.db, sessionId));
    const current = isCurrent ? known : await open(runtime, sessionId);
    const packs = await readPacks(runtime.db, sessionId, current.position);
    if (packs.length > 0) await current.git.addPacks(packs);
    return { ...current, position: packs.at(-1)?.position ?? current.position };
  });
  synced.set(sessionId, next);
  return next;
}

async function open(runtime: Runtime, sessionId: string): Promise<Synced> {
  const session = await getSession(runtime.db, sessionId, []);
  const { baseCommit, startCommit } = startOf(session);
  const mirror = await mirrorOf(runtime, await getRepository(runtime.db, session.repositoryId));
  const git = await SessionRepository.open(sessionGitFolder(runtime, sessionId), mirror);
  const missing = await git.missing([baseCommit, startCommit]);
  if (missing.length === 0) return { git, mirror, position: 0 };
  try {
    if (missing.includes(baseCommit)) await fetchCommit(mirror, baseCommit);
    await mirror.startCommit(baseCommit);
  } catch (error) {
    runtime.logger.warn(
      { sessionId, err: error },
      "The base is out of reach, so the files come from the database.",
    );
  }
  if (!(await git.has(startCommit)))
    await git.addPacks(await readStartPacks(runtime.db, session.repositoryId, startCommit));
  return { git, mirror, position: 0 };
}

export async function fetchCommit(mirror: Mirror, commit: string): Promise<void> {
  await mirror.fetch();
  await mirror.resolve(commit);
}
