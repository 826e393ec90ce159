import type { Database } from "../database/index.ts";
import { retrying } from "../retry.ts";
import { type EventPage, readEvents } from "../sessions/read-events.ts";
import {
  advanceCursor,
  claimCursor,
  type LagFilter,
  laggingSessions,
  passOverOtherTypes,
  postponeCursor,
} from "./cursors.ts";
import type { LogFollower } from "./follower.ts";

const EVENTS_PER_BATCH = 500;
const SESSIONS_PER_ROUND = 50;

export interface FollowOptions extends LagFilter {
  /** No further batch is started after this long. */
  budgetMs?: number;
  /** With it, one session's failure does not hold up the others. */
  onError?(error: unknown, sessionId: string): void;
}

/**
 * Brings a follower up to date with every log, and says whether it got there. Any number of processes may run
 * it at once. `takeOver` does not wait for them, and suits only a follower that acts through `store` alone.
 */
export async function followLogs(
  db: Database,
  follower: LogFollower,
  { budgetMs = Number.POSITIVE_INFINITY, onError, ...filter }: FollowOptions = {},
): Promise<boolean> {
  const deadline = performance.now() + budgetMs;
  for (;;) {
    const lagging = await laggingSessions(db, follower, filter, SESSIONS_PER_ROUND);
    // Live sessions grow all the time, so the aim is the logs as they were when the round began.
    for (const sessionId of await passOverOtherTypes(db, follower, lagging)) {
      if (performance.now() > deadline) return false;
      try {
        // To its end, since `pauseMs` would keep a session that has just advanced out of the next list.
        while (await readBatch(db, follower, sessionId, filter.takeOver))
          if (performance.now() > deadline) return false;
      } catch (error) {
        if (!onError) throw error;
        onError(error, sessionId);
      }
    }
    if (lagging.length < SESSIONS_PER_ROUND) return true;
  }
}

/** Reads one session's log to its end, unless another process is doing so. */
export async function followSession(db: Database, follower: LogFollower, sessionId: string): Promise<void> {
  while (await readBatch(db, follower, sessionId));
}

/** Says whether there is more to read. */
async function readBatch(
  db: Database,
  follower: LogFollower,
  sessionId: string,
  takeOver = false,
): Promise<boolean> {
  const cursor = await claimCursor(db, follower, sessionId, takeOver);
  if (!cursor) return false;
  const { types } = follower;
  const eventsAfter = async (after: number, limit: number): Promise<EventPage> =>
    types.length > 0 ? readEvents(db, sessionId, { after, types, limit }) : { events: [], more: false };
  try {
    const { events, more } = await eventsAfter(cursor.seq, EVENTS_PER_BATCH);
    // What a fork copied was followed in the session that it came from.
    const own = events.filter(({ copied }) => !copied);
    const reading = own.length > 0 || types.length === 0 ? await follower.read(own, cursor) : undefined;
    // The log's last events may be of types that the follower passes over.
    const seq = Math.max(reading?.seq ?? events.at(-1)?.seq ?? cursor.seq, more ? 0 : cursor.lastSeq);
    const advanced = await retrying(() =>
      db.transaction(async (sql) => {
        const state = reading?.state ?? cursor.state;
        if (!(await advanceCursor(sql, follower, cursor, { seq, state }))) return false;
        await reading?.store?.(sql);
        return true;
      }),
    );
    if (more || !advanced) return true;
    // The signal for an event that came meanwhile found the cursor claimed.
    return follower.immediate === true && (await eventsAfter(seq, 1)).events.length > 0;
  } catch (error) {
    await postponeCursor(db, follower, cursor);
    throw error;
  }
}
