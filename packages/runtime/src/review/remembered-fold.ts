import type { EventType, SessionEvent } from "@rbs/protocol";
import { eachEvent } from "@rbs/store";
import { perRuntime, type Runtime } from "../runtime.ts";

const REMEMBERED_SESSIONS = 20;

interface Folded<State> {
  state: State;
  seq: number;
}

/** A fold of a session's log that reads, from its second use on, only the events that are new. */
export function rememberedFold<State>(
  types: EventType[],
  start: () => State,
  fold: (state: State, event: SessionEvent) => State,
): (runtime: Runtime, sessionId: string) => Promise<State> {
  const foldsOf = perRuntime(() => new Map<string, Promise<Folded<State>>>());
  return async (runtime, sessionId) => {
    const folds = foldsOf(runtime);
    const previous = folds.get(sessionId)?.catch(() => undefined);
    const next = Promise.resolve(previous).then(async (known) => {
      let { state, seq } = known ?? { state: start(), seq: 0 };
      for await (const event of eachEvent(runtime.db, sessionId, { after: seq, types: types.join() })) {
        state = fold(state, event);
        seq = event.seq;
      }
      return { state, seq };
    });
    folds.delete(sessionId);
    folds.set(sessionId, next);
    for (const oldest of folds.keys()) if (folds.size > REMEMBERED_SESSIONS) folds.delete(oldest);
    return (await next).state;
  };
}
