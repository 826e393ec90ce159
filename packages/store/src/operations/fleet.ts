import { type Fleet, firstLine, type WorkerSummary } from "@rbs/protocol";
import type { Database } from "../database/index.ts";

type WorkerRow = Omit<WorkerSummary, "agents" | "startedAt" | "seenAt"> & { startedAt: Date; seenAt: Date };

export async function readFleet(db: Database): Promise<Fleet> {
  const [workers, queue, jobs] = await Promise.all([readWorkers(db), readQueue(db), readJobs(db)]);
  return { workers, queue, jobs };
}

/** Only a worker removes another's row, so when the last one dies its row stays. Hence `silent`. */
async function readWorkers({ pool }: Database): Promise<WorkerSummary[]> {
  const workers = await pool.query<WorkerRow>(
    `SELECT id, host, version, backend, problem, capacity, started_at AS "startedAt", seen_at AS "seenAt",
       CASE WHEN expires_at < now() THEN 'silent' WHEN NOT shared THEN 'private'
         WHEN problem IS NOT NULL THEN 'no_sandbox' ELSE 'ready' END AS state
     FROM workers WHERE capacity > 0 ORDER BY started_at`,
  );
  const held = await pool.query(
    `SELECT a.worker_id, a.session_id, a.id, a.ready_since IS NOT NULL AS working, s.view
     FROM agents a JOIN sessions s ON s.id = a.session_id
     WHERE a.worker_id IS NOT NULL ORDER BY s.created_at, a.spawned_seq`,
  );
  return workers.rows.map((worker) => ({
    ...worker,
    startedAt: worker.startedAt.toISOString(),
    seenAt: worker.seenAt.toISOString(),
    agents: held.rows
      .filter(({ worker_id }) => worker_id === worker.id)
      .map(({ session_id, id, working, view }) => ({
        sessionId: session_id,
        sessionTitle: JSON.parse(view).title,
        agentId: id,
        working,
      })),
  }));
}

async function readQueue({ pool }: Database): Promise<Fleet["queue"]> {
  const { rows } = await pool.query(
    `SELECT count(*) AS agents,
       greatest(0, extract(epoch FROM now() - min(a.ready_since)))::float8 AS "oldestSeconds"
     FROM agents a LEFT JOIN workers w ON w.id = a.worker_id AND w.expires_at >= now()
     WHERE a.ready_since IS NOT NULL AND w.id IS NULL`,
  );
  return rows[0];
}

async function readJobs({ pool }: Database): Promise<Fleet["jobs"]> {
  const { rows } = await pool.query<Fleet["jobs"][number]>(
    `SELECT task_identifier AS task,
       count(*) FILTER (WHERE last_error IS NULL AND NOT spent) AS pending,
       count(*) FILTER (WHERE last_error IS NOT NULL AND NOT spent) AS retrying,
       count(*) FILTER (WHERE spent) AS failed,
       (array_agg(last_error ORDER BY run_at DESC) FILTER (WHERE last_error IS NOT NULL))[1] AS "lastError"
     FROM (SELECT *, attempts >= max_attempts AND locked_at IS NULL AS spent FROM graphile_worker.jobs) jobs
     GROUP BY 1 ORDER BY 1`,
  );
  return rows.map((job) => ({ ...job, lastError: job.lastError && firstLine(job.lastError, 300) }));
}

export interface StoredCounts {
  sessions: Record<string, number>;
  openApprovals: number;
  databaseBytes: number;
}

export async function readStoredCounts({ pool }: Database): Promise<StoredCounts> {
  const { rows } = await pool.query(
    `SELECT (SELECT coalesce(json_object_agg(status, count), '{}')
             FROM (SELECT status, count(*) FROM sessions GROUP BY 1) counts) AS sessions,
       (SELECT count(*) FROM approvals WHERE open) AS "openApprovals",
       pg_database_size(current_database()) AS "databaseBytes"`,
  );
  return rows[0];
}
