import { followLogs, followSession, type LogFollower, type Signals } from "@rbs/store";
import { featuresOf } from "../context/feature.ts";
import { repeat } from "../process/repeat.ts";
import type { Runtime } from "../process/runtime.ts";

/** A backlog is read in rounds, so that a worker which is asked to stop need not wait for all of it. */
const ROUND_MS = 3000;
/** Rounds look at every session this often. In between they look only at those that changed lately. */
const FULL_ROUND_MS = 60_000;
const SESSIONS_AT_ONCE = 6;
/** News comes in bursts, at a session's start and end, when somebody waits for the session itself. */
const GATHER_MS = 100;

/** Runs the features' followers. The function returned ends them. */
export function startFollowers(runtime: Runtime, signals: Signals): () => Promise<void> {
  // Each has loops of its own, so that a slow collector or remote delays no other follower.
  const stops = featuresOf(runtime)
    .flatMap((feature) => feature.followers?.(runtime) ?? [])
    .flatMap((follower) => [
      followInRounds(runtime, follower),
      ...(follower.immediate ? [followSignals(runtime, follower, signals)] : []),
    ]);
  return async () => void (await Promise.all(stops.map((stop) => stop())));
}

function warnOfDelay({ logger }: Runtime, { name }: LogFollower, sessionId: string, err: unknown): void {
  logger.warn({ sessionId, follower: name, err }, "A follower of the log failed, and will try again.");
}

function followInRounds(runtime: Runtime, follower: LogFollower): () => Promise<void> {
  let caughtUpAt = Number.NEGATIVE_INFINITY;
  return repeat(runtime.logger, follower.everyMs, async () => {
    const startedAt = performance.now();
    const isFull = startedAt - caughtUpAt > FULL_ROUND_MS;
    const isDone = await followLogs(runtime.db, follower, {
      budgetMs: ROUND_MS,
      changedWithinMs: isFull ? undefined : 2 * FULL_ROUND_MS,
      // More workers then do not mean smaller batches.
      pauseMs: follower.everyMs / 2,
      onError: (error, sessionId) => warnOfDelay(runtime, follower, sessionId, error),
    });
    if (isFull && isDone) caughtUpAt = startedAt;
  });
}

/** A signal is only a hint: the rounds find whatever it misses. */
function followSignals(runtime: Runtime, follower: LogFollower, signals: Signals): () => Promise<void> {
  const waiting = new Set<string>();
  const running = new Set<Promise<void>>();
  let ended = false;
  const startWaiting = (): void => {
    for (const sessionId of waiting) {
      if (ended || running.size >= SESSIONS_AT_ONCE) return;
      waiting.delete(sessionId);
      const run = followSession(runtime.db, follower, sessionId)
        .catch((error: unknown) => warnOfDelay(runtime, follower, sessionId, error))
        .finally(() => {
          running.delete(run);
          startWaiting();
        });
      running.add(run);
    }
  };
  signals.on("log", ({ sessionId, news }) => {
    if (!news) return;
    if (waiting.size === 0) setTimeout(startWaiting, GATHER_MS).unref();
    waiting.add(sessionId);
  });
  return async () => {
    ended = true;
    await Promise.all(running);
  };
}
