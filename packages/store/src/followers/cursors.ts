import type { Database, Queryable } from "../database/index.ts";
import { prepared } from "../database/prepared.ts";
import { rowsOf } from "../retry.ts";
import type { LogCursor, LogFollower } from "./follower.ts";

/** A claim that is not finished in this time lapses. It is also the longest wait after a failure. */
const CLAIM_SECONDS = 30;
const IS_UNCLAIMED = "(c.claimed_until IS NULL OR c.claimed_until <= now())";

type FollowerKey = Pick<LogFollower, "name" | "format">;

export interface LagFilter {
  /** Looks only at the sessions that changed this recently, which is cheaper. */
  changedWithinMs?: number;
  /** Leaves out the cursors that were advanced this recently. */
  pauseMs?: number;
  /** Includes the cursors that are claimed. */
  takeOver?: boolean;
  /** Looks only at these sessions. */
  among?: string[];
}

/** The sessions whose logs the follower has not read to the end, the last changed first. */
export async function laggingSessions(
  db: Database,
  { name, format = 0, gap, maxAgeMs }: LogFollower,
  { changedWithinMs, pauseMs = 0, takeOver = false, among }: LagFilter,
  limit: number,
): Promise<string[]> {
  const rows = await rowsOf<{ id: string }>(
    db,
    `SELECT s.id FROM sessions s LEFT JOIN log_cursors c ON c.session_id = s.id AND c.follower = $1,
       LATERAL (SELECT CASE WHEN c.format = $2 THEN c.seq ELSE 0 END AS seq) reached
     WHERE coalesce(c.format, 0) <= $2 AND s.last_seq - reached.seq >= greatest($3::int, reached.seq * $4::float)
       AND ($5::float IS NULL OR s.updated_at > now() - $5 * interval '1 ms')
       AND ($6::float IS NULL OR c.seq IS NOT NULL OR s.updated_at > now() - $6 * interval '1 ms')
       AND ($7::float = 0 OR c.advanced_at IS NULL OR c.advanced_at <= now() - $7 * interval '1 ms')
       AND ($8 OR ${IS_UNCLAIMED})
       AND ($10::text[] IS NULL OR s.id = ANY($10))
     ORDER BY s.updated_at DESC LIMIT $9`,
    [
      name,
      format,
      gap?.events ?? 1,
      gap?.share ?? 0,
      changedWithinMs,
      maxAgeMs,
      pauseMs,
      takeOver,
      limit,
      among,
    ],
  );
  return rows.map(({ id }) => id);
}

/**
 * Moves the cursors of those sessions whose new events are all of other types, and returns the rest. Most followers
 * care for nothing in an agent's ordinary steps, and this spares them a claim and a transaction for each session.
 */
export async function passOverOtherTypes(
  db: Database,
  { name, format = 0, types }: LogFollower,
  sessionIds: string[],
): Promise<string[]> {
  if (types.length === 0 || sessionIds.length === 0) return sessionIds;
  const rows = await rowsOf<{ id: string }>(
    db,
    `WITH passed AS (
       SELECT s.id, s.last_seq FROM log_cursors c JOIN sessions s ON s.id = c.session_id
       WHERE c.follower = $1 AND c.format = $2 AND c.session_id = ANY($3) AND c.seq < s.last_seq AND ${IS_UNCLAIMED}
         AND (SELECT seq FROM events WHERE session_id = s.id AND seq > c.seq AND type = ANY($4) LIMIT 1) IS NULL
       FOR NO KEY UPDATE OF c SKIP LOCKED
     )
     UPDATE log_cursors SET seq = last_seq, claimed_until = NULL, failures = 0, advanced_at = now()
     FROM passed WHERE follower = $1 AND session_id = id RETURNING id`,
    [name, format, sessionIds, types],
  );
  const passed = new Set(rows.map(({ id }) => id));
  return sessionIds.filter((id) => !passed.has(id));
}

/** Takes a cursor, so that no other worker does. Null if it is taken, or belongs to a newer release. */
export async function claimCursor(
  db: Database,
  { name, format = 0 }: FollowerKey,
  sessionId: string,
  takeOver = false,
): Promise<LogCursor | null> {
  const [cursor] = await rowsOf<LogCursor>(
    db,
    prepared(`WITH session AS (SELECT id, repository_id, last_seq FROM sessions WHERE id = $2), claimed AS (
       INSERT INTO log_cursors AS c (follower, session_id, format, claimed_until)
       SELECT $1, id, $3, now() + interval '${CLAIM_SECONDS} s' FROM session
       ON CONFLICT (session_id, follower) DO UPDATE SET claimed_until = excluded.claimed_until, format = $3,
         seq = CASE WHEN c.format = $3 THEN c.seq ELSE 0 END, state = CASE WHEN c.format = $3 THEN c.state END
       WHERE c.format <= $3 AND ($4 OR ${IS_UNCLAIMED})
       RETURNING seq, state
     )
     SELECT id AS "sessionId", repository_id AS "repositoryId", seq, state, last_seq AS "lastSeq"
     FROM session, claimed`),
    [name, sessionId, format, takeOver],
  );
  return cursor ?? null;
}

/** Ends a claim. False if another process has moved the cursor since, or the session is gone. */
export async function advanceCursor(
  sql: Queryable,
  { name, format = 0 }: FollowerKey,
  cursor: LogCursor,
  to: Pick<LogCursor, "seq" | "state">,
): Promise<boolean> {
  // The lock keeps the session from being deleted before what is stored with the cursor has committed.
  const { rowCount } = await sql.query(
    prepared(`UPDATE log_cursors SET seq = $5, state = $6, claimed_until = NULL, failures = 0, advanced_at = now()
     WHERE follower = $1 AND session_id = (SELECT id FROM sessions WHERE id = $2 FOR KEY SHARE)
       AND format = $3 AND seq = $4`),
    [name, cursor.sessionId, format, cursor.seq, to.seq, to.state],
  );
  return rowCount === 1;
}

/** After a failure the claim stays for a second, and twice as long after each further one. */
export async function postponeCursor(db: Database, { name }: FollowerKey, cursor: LogCursor): Promise<void> {
  await rowsOf(
    db,
    `UPDATE log_cursors SET failures = least(failures + 1, 10),
       claimed_until = now() + least(2 ^ failures, ${CLAIM_SECONDS}) * interval '1 s'
     WHERE follower = $1 AND session_id = $2 AND seq = $3`,
    [name, cursor.sessionId, cursor.seq],
  );
}

/** The state that a follower last stored, and the event that it stands for. */
export async function readSnapshot(
  db: Database,
  { name, format = 0 }: FollowerKey,
  sessionId: string,
): Promise<{ seq: number; state: string } | undefined> {
  const [row] = await rowsOf<{ seq: number; state: string }>(
    db,
    `SELECT seq, state FROM log_cursors
     WHERE follower = $1 AND session_id = $2 AND format = $3 AND state IS NOT NULL`,
    [name, sessionId, format],
  );
  return row;
}
