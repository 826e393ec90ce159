import type { Database, Queryable } from "../database/index.ts";

/** A claim that is not finished in this time lapses, which is also the wait after a failure. */
const CLAIM = "interval '30 seconds'";
/** Between two readings of a running session, so that its events are read in batches. */
const PAUSE = "interval '2 seconds'";

export interface LogCursor {
  reader: string;
  sessionId: string;
  repositoryId: string;
  /** The last event that has been read. */
  seq: number;
  state: string | null;
  /** The session's last event when the cursor was claimed. */
  lastSeq: number;
}

export async function wakeCursors(db: Database, sessionId: string, readers: string[]): Promise<void> {
  await db.pool.query(
    `INSERT INTO log_cursors (reader, session_id, due_at) SELECT unnest($2::text[]), $1, now() - interval '1 ms'
     ON CONFLICT (reader, session_id) DO UPDATE SET due_at = excluded.due_at WHERE log_cursors.due_at IS NULL`,
    [sessionId, readers],
  );
}

/** Takes the cursor that has waited longest, so that no other worker does. One that is asked for by name skips its pause. */
export async function claimCursor(
  db: Database,
  reader: string,
  onlySessionId: string | null = null,
): Promise<LogCursor | null> {
  const { rows } = await db.pool.query(
    `WITH next AS (
       SELECT s.id, s.repository_id, s.last_seq FROM log_cursors c JOIN sessions s ON s.id = c.session_id
       WHERE c.reader = $1 AND (s.last_seq > c.seq OR s.status <> 'running')
         AND ($2::text IS NULL OR s.id = $2)
         AND c.due_at <= now() + CASE WHEN $2::text IS NULL THEN interval '0' ELSE ${PAUSE} END
       ORDER BY c.due_at LIMIT 1 FOR UPDATE OF c SKIP LOCKED
     )
     UPDATE log_cursors c SET due_at = now() + ${CLAIM} FROM next WHERE c.reader = $1 AND c.session_id = next.id
     RETURNING c.reader, c.session_id AS "sessionId", next.repository_id AS "repositoryId", c.seq, c.state,
       next.last_seq AS "lastSeq"`,
    [reader, onlySessionId],
  );
  return rows[0] ?? null;
}

/** Ends a claim. False if another worker has moved the cursor since. */
export async function advanceCursor(
  sql: Queryable,
  cursor: LogCursor,
  to: Pick<LogCursor, "seq" | "state">,
): Promise<boolean> {
  const { rowCount } = await sql.query(
    `UPDATE log_cursors c SET seq = $4, state = $5, due_at = CASE
       WHEN $4::int < $6::int THEN now() - interval '1 ms'
       WHEN s.last_seq > $4 OR s.status = 'running' THEN now() + ${PAUSE} END
     FROM sessions s WHERE s.id = $2 AND c.reader = $1 AND c.session_id = $2 AND c.seq = $3`,
    [cursor.reader, cursor.sessionId, cursor.seq, to.seq, to.state, cursor.lastSeq],
  );
  return rowCount === 1;
}
