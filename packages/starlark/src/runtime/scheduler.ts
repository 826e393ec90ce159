import { setImmediate } from "node:timers/promises";
import { metered } from "../limits.ts";
import type { Task } from "../values/callable.ts";
import type { Thread } from "./thread.ts";

const SLICE_MS = 4;

// Shared by all runs, so that neither many short runs in a row nor many long ones at once starve timers.
let busyMs = 0;
let lastTurn: Promise<void> = Promise.resolve();

export function sliceIsSpent(): boolean {
  return busyMs >= SLICE_MS;
}

/** Waits in line: one run goes on per turn of the event loop. */
export async function nextSlice(): Promise<void> {
  lastTurn = lastTurn.then(() => setImmediate());
  await lastTurn;
  busyMs = 0;
}

/** Counts synchronous work, such as parsing, against the current slice. */
export function withinSlice<T>(work: () => T): T {
  const start = performance.now();
  try {
    return work();
  } finally {
    busyMs += performance.now() - start;
  }
}

type Stop =
  { kind: "done"; result: unknown } | { kind: "wait"; promise: Promise<unknown> } | { kind: "pause" };

/** Runs a task to its end. Calls nest on `stack`, not on JavaScript's. */
export async function run<T>(thread: Thread, task: Task<T>): Promise<T> {
  const { signal } = thread.options;
  const stack: Task<unknown>[] = [task];
  let input: unknown;
  try {
    for (;;) {
      if (sliceIsSpent()) await nextSlice();
      signal?.throwIfAborted();
      const stop = metered(thread.meter, () => withinSlice(() => advance(thread, stack, input)));
      if (stop.kind === "done") return stop.result as T;
      input = stop.kind === "wait" ? await unlessAborted(stop.promise, signal) : undefined;
    }
  } catch (error) {
    const failure = signal?.aborted ? signal.reason : thread.locate(error);
    // Ends the loops in progress, which unlocks their collections.
    for (const unfinished of stack.reverse()) unfinished.return(undefined);
    throw failure;
  } finally {
    thread.options.onUsage?.(thread.meter.usage);
  }
}

function advance({ meter }: Thread, stack: Task<unknown>[], firstInput: unknown): Stop {
  meter.checkTime();
  const start = performance.now();
  let lastReading = start;
  let input = firstInput;
  for (let task = stack.at(-1); task; task = stack.at(-1)) {
    const step = task.next(input);
    input = undefined;
    if (step.done) {
      stack.pop();
      input = step.value;
    } else if (step.value === undefined || step.value instanceof Promise) {
      const now = performance.now();
      meter.checkpoint(now - lastReading);
      lastReading = now;
      if (step.value) return { kind: "wait", promise: step.value };
      if (busyMs + now - start >= SLICE_MS) return { kind: "pause" };
    } else stack.push(step.value);
  }
  meter.checkpoint(performance.now() - lastReading);
  return { kind: "done", result: input };
}

function unlessAborted(promise: Promise<unknown>, signal: AbortSignal | undefined): Promise<unknown> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
