import { connect } from "../database/connection.ts";
import type { Database, Queryable } from "../database/index.ts";
import { retrying, rowsOf } from "../retry.ts";
import { columnText } from "../sessions/rows.ts";

export interface MemoryStatus {
  basis: number;
  head: string | null;
  proposal: string | null;
  problem: string | null;
  failingSince: Date | null;
}

const NO_MEMORY: MemoryStatus = { basis: 0, head: null, proposal: null, problem: null, failingSince: null };
const LOCK_NOT_AVAILABLE = "55P03";

export async function getMemoryStatus(db: Database, repositoryId: string): Promise<MemoryStatus> {
  const [row] = await rowsOf<MemoryStatus>(
    db,
    `SELECT basis, head, proposal, problem, failing_since AS "failingSince" FROM memory_states WHERE repository_id = $1`,
    [repositoryId],
  );
  return row ?? NO_MEMORY;
}

/** Holds the lock until the transaction ends, and gives the basis. A session's row is locked before this one. */
export async function lockMemory(sql: Queryable, repositoryId: string): Promise<number> {
  const { rows } = await sql.query(
    `INSERT INTO memory_states (repository_id, version) VALUES ($1, 1)
     ON CONFLICT (repository_id) DO UPDATE SET version = memory_states.version + 1 RETURNING basis`,
    [repositoryId],
  );
  return rows[0].basis;
}

/**
 * For every change but a new operation. It was decided on the basis `seen`, so it is not made,
 * and the answer is false, if there has been another since.
 */
export function reviseMemory(
  db: Database,
  repositoryId: string,
  seen: number,
  work: (sql: Queryable) => Promise<void>,
): Promise<boolean> {
  return retrying(() =>
    db.transaction(async (sql) => {
      if ((await lockMemory(sql, repositoryId)) !== seen) return false;
      await sql.query("UPDATE memory_states SET basis = basis + 1 WHERE repository_id = $1", [repositoryId]);
      await work(sql);
      return true;
    }),
  );
}

export async function setMemoryProposal(
  sql: Queryable,
  repositoryId: string,
  proposal: string | null,
): Promise<void> {
  await sql.query("UPDATE memory_states SET proposal = $2 WHERE repository_id = $1", [
    repositoryId,
    proposal,
  ]);
}

export async function setMemoryProblem(
  db: Database,
  repositoryId: string,
  problem: string | null,
): Promise<void> {
  await rowsOf(
    db,
    `UPDATE memory_states
     SET problem = $2, failing_since = CASE WHEN $2::text IS NOT NULL THEN coalesce(failing_since, now()) END
     WHERE repository_id = $1 AND problem IS DISTINCT FROM $2`,
    [repositoryId, columnText(problem)],
  );
}

/** Those with something on its way to the default branch, or with agents who should see what people push. */
export async function listRepositoriesToSync(db: Database): Promise<string[]> {
  const rows = await rowsOf<{ id: string }>(
    db,
    `SELECT id FROM repositories r
     WHERE EXISTS (SELECT FROM memory_operations WHERE repository_id = r.id AND state IN ('pending', 'proposed'))
        OR EXISTS (SELECT FROM memory_states WHERE repository_id = r.id AND proposal IS NOT NULL)
        OR EXISTS (SELECT FROM sessions WHERE repository_id = r.id AND status = 'running')`,
  );
  return rows.map(({ id }) => id);
}

export async function forgetMemoryOfDeletedRepositories(db: Database): Promise<void> {
  await rowsOf(db, "DELETE FROM memory_states WHERE repository_id NOT IN (SELECT id FROM repositories)");
}

/**
 * Lets processes take turns at a repository's git. The lock ends with its holder's connection.
 * A frozen holder keeps it, so after `patienceMs` the work goes ahead without.
 */
export async function takingTurnsAtMemory<Result>(
  db: Database,
  repositoryId: string,
  patienceMs: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const client = await retrying(() => connect(db.url));
  try {
    await client.query("SELECT set_config('lock_timeout', $1, false)", [String(Math.ceil(patienceMs))]);
    await client
      .query("SELECT pg_advisory_lock(hashtextextended($1, 0))", [`memory ${repositoryId}`])
      .catch((error: NodeJS.ErrnoException) => {
        if (error.code !== LOCK_NOT_AVAILABLE) throw error;
      });
    return await work();
  } finally {
    await client.end().catch(() => {});
  }
}
