import type { Runtime } from "@rbs/runtime";
import { type Database, eachEvent, followLogs, type LogFollower, readSnapshot } from "@rbs/store";
import { LRUCache } from "lru-cache";
import { LOG_FOLDS, type LogFold } from "./folds.ts";
import { reviewState } from "./state.ts";

const REMEMBERED_SESSIONS = 20;
/** A shorter stretch of a log is read in a few tens of milliseconds. */
export const SNAPSHOT_AFTER_EVENTS = 2000;
/** A snapshot grows with its log, so the gaps grow too, and all of them together cost about ten of the last. */
const GROWTH_BETWEEN_SNAPSHOTS = 0.1;

interface Folded<State> {
  state: State;
  seq: number;
}

/** To the log's end: from `known`, or else from the stored snapshot, or else from the start. */
async function foldOn<State>(
  db: Database,
  sessionId: string,
  fold: LogFold<State>,
  known?: Folded<State>,
): Promise<Folded<State>> {
  const snapshot = known ? undefined : await readSnapshot(db, fold, sessionId);
  let state = known?.state ?? (snapshot ? fold.fromText(snapshot.state) : fold.start());
  let seq = known?.seq ?? snapshot?.seq ?? 0;
  for await (const event of eachEvent(db, sessionId, { after: seq, types: fold.types })) {
    state = fold.apply(state, event);
    seq = event.seq;
  }
  return { state, seq };
}

/** A fold of a session's log that reads, from its second use on, only the events that are new. */
export function rememberedFold<State>(
  fold: LogFold<State>,
): (runtime: Runtime, sessionId: string) => Promise<State> {
  return async (runtime, sessionId) => {
    const byFold = runtime.stateOf(reviewState).folds;
    const folds = byFold.get(fold) ?? new LRUCache({ max: REMEMBERED_SESSIONS });
    byFold.set(fold, folds);
    const previous = (folds.get(sessionId) as Promise<Folded<State>> | undefined)?.catch(() => undefined);
    const next = Promise.resolve(previous).then((known) => foldOn(runtime.db, sessionId, fold, known));
    folds.set(sessionId, next);
    return (await next).state;
  };
}

/** They store the folds of long logs that have grown. */
export function snapshotFollowers(db: Database): LogFollower[] {
  return LOG_FOLDS.map((fold) => ({
    name: fold.name,
    format: fold.format,
    // A fold also needs what a fork copied, and its state is too large to store after every batch.
    types: [],
    everyMs: 5000,
    gap: { events: SNAPSHOT_AFTER_EVENTS, share: GROWTH_BETWEEN_SNAPSHOTS },
    async read(_events, cursor) {
      const known = {
        seq: cursor.seq,
        state: cursor.state === null ? fold.start() : fold.fromText(cursor.state),
      };
      const { state, seq } = await foldOn(db, cursor.sessionId, fold, known);
      return { seq, state: fold.toText(state) };
    },
  }));
}

/** Stores now what workers would store within seconds. */
export async function snapshotFolds(db: Database): Promise<void> {
  for (const follower of snapshotFollowers(db)) await followLogs(db, follower, { takeOver: true });
}
