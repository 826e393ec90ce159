import { setImmediate } from "node:timers/promises";

const PAUSE_EVERY_MS = 5;

let pausedAt = performance.now();

/** Awaited between files, so that a large workspace does not hold up the worker's other agents. */
export async function pauseIfDue(): Promise<void> {
  if (performance.now() - pausedAt < PAUSE_EVERY_MS) return;
  await setImmediate();
  pausedAt = performance.now();
}
