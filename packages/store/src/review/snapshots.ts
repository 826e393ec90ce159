import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";

/** A shorter stretch of a log is read in a few tens of milliseconds. */
export const SNAPSHOT_AFTER_EVENTS = 2000;
/** A snapshot grows with its log, so the gaps grow too, and all of them together cost about ten of the last. */
const GROWTH_BETWEEN_SNAPSHOTS = 0.1;

export interface FoldKey {
  name: string;
  /** Raised when the fold changes what it keeps, so that stored snapshots are made again. */
  format: number;
}

export interface FoldSnapshot {
  seq: number;
  state: string;
}

export async function readSnapshot(
  db: Database,
  sessionId: string,
  { name, format }: FoldKey,
): Promise<FoldSnapshot | undefined> {
  const [row] = await rowsOf<FoldSnapshot>(
    db,
    "SELECT seq, state FROM fold_snapshots WHERE session_id = $1 AND name = $2 AND format = $3",
    [sessionId, name, format],
  );
  return row;
}

/** Never replaces a later one, nor that of a newer release during an upgrade. */
export async function saveSnapshot(
  db: Database,
  sessionId: string,
  { name, format }: FoldKey,
  { seq, state }: FoldSnapshot,
): Promise<void> {
  await rowsOf(
    db,
    `INSERT INTO fold_snapshots AS f (session_id, name, format, seq, state)
     SELECT id, $2, $3, $4, $5 FROM sessions WHERE id = $1 FOR KEY SHARE
     ON CONFLICT (session_id, name) DO UPDATE SET format = $3, seq = $4, state = $5
     WHERE (f.format, f.seq) < ($3, $4)`,
    [sessionId, name, format, seq, state],
  );
}

/** At random, so that workers seldom do the same work. */
export async function sessionDueForSnapshot(
  db: Database,
  { name, format }: FoldKey,
): Promise<{ id: string; lastSeq: number } | undefined> {
  const [row] = await rowsOf<{ id: string; lastSeq: number }>(
    db,
    `SELECT s.id, s.last_seq AS "lastSeq"
     FROM sessions s LEFT JOIN fold_snapshots f ON f.session_id = s.id AND f.name = $1
     WHERE s.last_seq >= ${SNAPSHOT_AFTER_EVENTS} AND (f.format IS NULL OR f.format < $2 OR (f.format = $2
       AND s.last_seq - f.seq >= greatest(${SNAPSHOT_AFTER_EVENTS}, f.seq * ${GROWTH_BETWEEN_SNAPSHOTS})))
     ORDER BY random() LIMIT 1`,
    [name, format],
  );
  return row;
}
