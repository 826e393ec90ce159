import type { Dispatcher } from "undici";

type Handler = Dispatcher.DispatchHandlers;

export interface Gathering {
  /** Rewrites gathered chunks into fewer bytes that say the same. */
  condense?: (bytes: Buffer) => Buffer;
  /** Whether somebody is reading along. Left out, somebody may be. */
  isWatched?: () => boolean;
  /** The silence after which the reader gives the response up. */
  stallMs?: number;
}

/** With fewer responses under way, each chunk is passed on at once. */
const BUSY_RESPONSES = 32;
const WATCHED_HOLD_MS = 60;
/** The share is of the time that the response has taken. What is held is missing from a reply that is cut short. */
const UNWATCHED_HOLD = { share: 0.2, leastMs: 500, mostMs: 5000 };
const MAX_HELD_BYTES = 16 * 1024;

/** With this many under way, even reading their packets one by one takes a large share of the thread. */
const CROWDED_RESPONSES = 100;
/** A response's end waits out a pause, so it is a small share of the time that the response has taken. */
const PAUSE = { share: 0.02, leastMs: 60, mostMs: 600 };

let underWay = 0;

/**
 * A model sends each delta as a chunk of its own, and the way of a chunk through `fetch` and an SDK costs the same
 * however small it is. So a busy process gathers a response's chunks for a moment. A crowded one also pauses long
 * responses that nobody watches, and then reads together what the kernel has collected.
 */
export function gatheringChunks(handler: Handler, gathering: Gathering = {}): Handler {
  // A later `fetch` may bring another kind of handler.
  if (!handler.onData) return handler;
  const { condense, isWatched, stallMs = Number.POSITIVE_INFINITY } = gathering;
  let held: Buffer[] = [];
  let heldBytes = 0;
  let hold: { timer: NodeJS.Timeout; isLong: boolean } | undefined;
  let counted = false;
  let begunAt = Date.now();
  let resume = (): void => {};
  let reading: "freely" | "paused" | "catching up" = "freely";

  const limitOf = ({ share, mostMs }: typeof PAUSE): number =>
    Math.min((Date.now() - begunAt) * share, mostMs, stallMs / 3);

  function joinHeld(): Buffer {
    const whole = Buffer.concat(held, heldBytes);
    return condense && held.length > 1 ? condense(whole) : whole;
  }

  function release(): boolean {
    if (held.length === 0) return true;
    const bytes = joinHeld();
    clearTimeout(hold?.timer);
    hold = undefined;
    held = [];
    heldBytes = 0;
    return handler.onData?.(bytes) !== false;
  }

  function pause(): void {
    if (underWay < CROWDED_RESPONSES || reading !== "freely") return;
    const limitMs = limitOf(PAUSE);
    if (limitMs < PAUSE.leastMs) return;
    reading = "paused";
    // By chance, so that responses which began together are not all read at one moment.
    setTimeout(catchUp, limitMs * (1 - Math.random() / 4));
  }

  function catchUp(): void {
    reading = "catching up";
    // Sockets are read between timers and immediates.
    setImmediate(() => {
      reading = "freely";
      if (held.length === 0) return;
      const bytes = joinHeld();
      held = [bytes];
      heldBytes = bytes.length;
    });
    if (counted) resume();
  }

  function finish(): void {
    if (counted) underWay--;
    counted = false;
    release();
  }

  return {
    onConnect: (...args) => handler.onConnect?.(...args),
    onResponseStarted: () => handler.onResponseStarted?.(),
    onHeaders(status, headers, resumeReading, statusText) {
      begunAt = Date.now();
      resume = resumeReading;
      // `fetch` asks for more whenever its reader does.
      const unlessPaused = (): void => void (reading !== "paused" && resume());
      return handler.onHeaders?.(status, headers, unlessPaused, statusText) !== false;
    },
    onData(chunk) {
      if (!counted) underWay++;
      counted = true;
      held.push(chunk);
      heldBytes += chunk.length;
      const isLong = isWatched?.() === false;
      if (underWay < BUSY_RESPONSES || heldBytes > MAX_HELD_BYTES || (hold?.isLong && !isLong))
        return release();
      if (!hold) {
        const holdMs = isLong ? Math.max(limitOf(UNWATCHED_HOLD), UNWATCHED_HOLD.leastMs) : WATCHED_HOLD_MS;
        hold = { timer: setTimeout(release, holdMs * (isLong ? 1 - Math.random() / 4 : 1)), isLong };
      }
      if (isLong) pause();
      return reading !== "paused";
    },
    onComplete(trailers) {
      finish();
      handler.onComplete?.(trailers);
    },
    onError(error) {
      const wasHolding = held.length > 0;
      finish();
      // An error discards what has not been read, which may be the end of a reply that has been paid for.
      if (wasHolding) setImmediate(() => handler.onError?.(error));
      else handler.onError?.(error);
    },
  };
}
