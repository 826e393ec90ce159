import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import type { NumberedPack } from "../sessions/blobs.ts";
import type { StoredPack } from "../sessions/session-tx.ts";

/** A repository's stored start commits, oldest first. */
export async function listStartCommits(db: Database, repositoryId: string): Promise<string[]> {
  const rows = await rowsOf<{ commit: string }>(
    db,
    "SELECT commit FROM start_trees WHERE repository_id = $1 ORDER BY position",
    [repositoryId],
  );
  return rows.map(({ commit }) => commit);
}

export async function saveStartTree(
  db: Database,
  repositoryId: string,
  { commit, pack }: StoredPack,
): Promise<void> {
  await rowsOf(
    db,
    "INSERT INTO start_trees (repository_id, commit, pack) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
    [repositoryId, commit, pack],
  );
}

/** The packs that rebuild a start commit: its own, and all that it may be thin against. */
export function readStartPacks(db: Database, repositoryId: string, commit: string): Promise<NumberedPack[]> {
  return rowsOf(
    db,
    `SELECT position, commit, pack FROM start_trees WHERE repository_id = $1
       AND position <= (SELECT position FROM start_trees WHERE repository_id = $1 AND commit = $2)
     ORDER BY position`,
    [repositoryId, commit],
  );
}
