import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { LEASE_COLUMNS, type Lease } from "./leases.ts";
import { CHANNELS } from "./signals.ts";

export interface WorkerFacts {
  id: string;
  host: string;
  version: string;
  backend: string | null;
  problem: string | null;
  capacity: number;
  shared: boolean;
  jobPool?: string;
}

export interface WorkerRecord extends WorkerFacts {
  startedAt: Date;
  seenAt: Date;
  agents: number;
  /** Its lease has run out, and no other worker has reaped it yet. */
  silent: boolean;
}

/** Renews all of a worker's leases, and says which it still has. A reaped worker returns with none. */
export async function heartbeat(db: Database, worker: WorkerFacts, leaseSeconds: number): Promise<Lease[]> {
  const { id, host, version, backend, problem, capacity, shared } = worker;
  await db.pool.query(
    `INSERT INTO workers (id, host, version, backend, problem, capacity, shared, job_pool, seen_at, expires_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $9, now(), now() + make_interval(secs => $8))
     ON CONFLICT (id) DO UPDATE
     SET seen_at = now(), expires_at = excluded.expires_at, backend = excluded.backend, problem = excluded.problem,
       job_pool = excluded.job_pool`,
    [id, host, version, backend, problem, capacity, shared, leaseSeconds, worker.jobPool],
  );
  const { rows } = await db.pool.query(`SELECT ${LEASE_COLUMNS} FROM agents a WHERE worker_id = $1`, [id]);
  return rows;
}

/**
 * Deleting a worker's row ends its leases, by the foreign key. Its jobs would stay locked for four hours.
 * Just after Postgres itself has
 * started, nobody could have sent a heartbeat, so nobody is reaped.
 */
export async function reapSilentWorkers(db: Database, selfId: string): Promise<string[]> {
  const { rows } = await db.pool.query(
    `DELETE FROM workers WHERE id <> $1 AND expires_at < now()
       AND pg_postmaster_start_time() + (expires_at - seen_at) < now()
     RETURNING id, pg_notify('${CHANNELS.queue}', '{}'), graphile_worker.force_unlock_workers(ARRAY[job_pool])`,
    [selfId],
  );
  return rows.map(({ id }) => id);
}

export async function removeWorker(db: Database, id: string): Promise<void> {
  await db.pool.query(
    `WITH freed AS (UPDATE sessions SET reserved_for = NULL WHERE reserved_for = $1 AND status <> 'running')
     DELETE FROM workers WHERE id = $1
     RETURNING pg_notify('${CHANNELS.queue}', '{}'), graphile_worker.force_unlock_workers(ARRAY[job_pool])`,
    [id],
  );
}

export function listWorkers(db: Database): Promise<WorkerRecord[]> {
  return rowsOf(
    db,
    `SELECT id, host, version, backend, problem, capacity, shared, started_at AS "startedAt", seen_at AS "seenAt",
       (SELECT count(*) FROM agents a WHERE a.worker_id = w.id) AS agents, expires_at < now() AS silent
     FROM workers w ORDER BY started_at`,
  );
}
