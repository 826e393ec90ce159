import type { Dispatcher } from "undici";

type Handler = Dispatcher.DispatchHandlers;

export interface Gathering {
  /** Rewrites gathered chunks into fewer bytes that say the same. */
  condense?: (bytes: Buffer) => Buffer;
  /** Whether somebody is reading along. Left out, somebody may be. */
  isWatched?: () => boolean;
}

/** With fewer responses under way, each chunk is passed on at once. */
const BUSY_RESPONSES = 32;
const WATCHED_HOLD_MS = 60;
/** Together with a pause, below the shortest limit on stalls, which is a second. */
const UNWATCHED_HOLD_MS = 600;
const MAX_HELD_BYTES = 16 * 1024;

/** With this many under way, even reading their packets one by one takes a large share of the thread. */
const CROWDED_RESPONSES = 100;
/** A response's end waits out a pause, so a pause is at most this share of the time that the response has taken. */
const PAUSE_SHARE = 0.02;
const PAUSE_MS = { least: 60, most: 250 };

let underWay = 0;

/**
 * A model sends each delta as a chunk of its own, and the way of a chunk through `fetch` and an SDK costs the same
 * however small it is. So a busy process gathers a response's chunks for a moment. A crowded one also leaves those of
 * a long response that nobody watches in the kernel for a moment, and reads them together.
 */
export function gatheringChunks(handler: Handler, { condense, isWatched }: Gathering = {}): Handler {
  // A later `fetch` may bring another kind of handler.
  if (!handler.onData) return handler;
  let held: Buffer[] = [];
  let heldBytes = 0;
  let timer: NodeJS.Timeout | undefined;
  let counted = false;
  let begunAt = 0;
  let resume = (): void => {};
  let isCatchingUp = false;

  function pauses(): boolean {
    if (underWay < CROWDED_RESPONSES || isCatchingUp || isWatched?.() !== false) return false;
    const pauseMs = Math.min((Date.now() - begunAt) * PAUSE_SHARE, PAUSE_MS.most);
    if (pauseMs < PAUSE_MS.least) return false;
    setTimeout(() => {
      // Sockets are read between timers and immediates.
      isCatchingUp = true;
      setImmediate(() => {
        isCatchingUp = false;
      });
      if (counted) resume();
    }, pauseMs);
    return true;
  }

  function release(): boolean {
    if (held.length === 0) return true;
    const whole = Buffer.concat(held, heldBytes);
    const bytes = condense && timer ? condense(whole) : whole;
    clearTimeout(timer);
    timer = undefined;
    held = [];
    heldBytes = 0;
    return handler.onData?.(bytes) !== false;
  }

  function finish(): void {
    if (counted) underWay--;
    counted = false;
    release();
  }

  return {
    onConnect: (...args) => handler.onConnect?.(...args),
    onResponseStarted: () => handler.onResponseStarted?.(),
    onHeaders(...args) {
      begunAt = Date.now();
      resume = args[2];
      return handler.onHeaders?.(...args) !== false;
    },
    onData(chunk) {
      if (!counted) underWay++;
      counted = true;
      held.push(chunk);
      heldBytes += chunk.length;
      if (underWay < BUSY_RESPONSES || heldBytes > MAX_HELD_BYTES) return release();
      timer ??= setTimeout(release, isWatched?.() === false ? UNWATCHED_HOLD_MS : WATCHED_HOLD_MS);
      return !pauses();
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
