import { Refusal, type SessionEvent } from "@rbs/protocol";
import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { readEvents } from "../sessions/read-events.ts";
import type { SessionTx } from "../sessions/session-tx.ts";

export async function getEvent(db: Database, sessionId: string, seq: number): Promise<SessionEvent> {
  const [event] = (await readEvents(db, sessionId, { after: seq - 1, before: seq + 1, limit: 1 })).events;
  if (!event) throw new Refusal("not_found", `This session has no event ${seq}.`);
  return event;
}

/** The last event that was committed together with this one. */
export async function endOfAppend(db: Database, sessionId: string, seq: number): Promise<number> {
  const [row] = await rowsOf<{ last: number }>(
    db,
    `SELECT coalesce(
       (SELECT seq - 1 FROM events WHERE session_id = $1 AND seq > $2 AND append_id <> e.append_id ORDER BY seq LIMIT 1),
       (SELECT last_seq FROM sessions WHERE id = $1)) AS last
     FROM events e WHERE session_id = $1 AND seq = $2`,
    [sessionId, seq],
  );
  return row?.last ?? seq;
}

export async function logBytes(db: Database, sessionId: string, lastSeq: number): Promise<number> {
  const [row] = await rowsOf<{ bytes: number }>(
    db,
    "SELECT coalesce(sum(octet_length(body)), 0) AS bytes FROM events WHERE session_id = $1 AND seq <= $2",
    [sessionId, lastSeq],
  );
  return row?.bytes ?? 0;
}

/** Copies inside Postgres the packs that the events up to `lastSeq` name, in their order, and these images. */
export async function copyBlobs(
  tx: SessionTx,
  fromSessionId: string,
  lastSeq: number,
  imageIds: string[],
): Promise<void> {
  await tx.sql.query(
    `WITH pictures AS (
       INSERT INTO images (session_id, id, media_type, bytes)
       SELECT $1, id, media_type, bytes FROM images WHERE session_id = $2 AND id = ANY($4)
     )
     INSERT INTO packs (session_id, seq, commit, pack)
     SELECT $1, seq, commit, pack FROM packs WHERE session_id = $2 AND seq < $3 ORDER BY position`,
    [tx.id, fromSessionId, lastSeq, imageIds],
  );
}
