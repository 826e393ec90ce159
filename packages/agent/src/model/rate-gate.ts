/** A rate limit never narrows the gate below this. */
const NARROWEST = 8;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Lane {
  running: number;
  lastTurn: number;
  waiting: Set<() => void>;
}

/** Bounds the requests in flight, and gives each free place to the key that holds the fewest. */
export class RateGate {
  readonly #lanes = new Map<string, Lane>();
  readonly #widest: number;
  #width: number;
  #running = 0;
  #turns = 0;
  #pausedUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(maxConcurrency: number) {
    this.#widest = maxConcurrency;
    this.#width = maxConcurrency;
  }

  /** Resolves to the function that gives the place back. */
  enter(key: string, signal?: AbortSignal): Promise<() => void> {
    if (signal?.aborted) return Promise.reject(signal.reason);
    const lane = this.#lanes.get(key) ?? { running: 0, lastTurn: 0, waiting: new Set() };
    this.#lanes.set(key, lane);
    return new Promise((resolve, reject) => {
      const admit = (): void => {
        signal?.removeEventListener("abort", giveUp);
        resolve(() => {
          lane.running--;
          this.#running--;
          this.#admitWaiting();
        });
      };
      const giveUp = (): void => {
        lane.waiting.delete(admit);
        reject(signal?.reason);
        this.#admitWaiting();
      };
      signal?.addEventListener("abort", giveUp, { once: true });
      lane.waiting.add(admit);
      this.#admitWaiting();
    });
  }

  pauseUntil(untilMs: number): void {
    if (untilMs > this.#pausedUntil) this.#pausedUntil = untilMs;
  }

  /** Without this, everyone who waited out a pause would meet the limit again together. */
  narrow(): void {
    this.#width = Math.min(this.#width, Math.max(NARROWEST, Math.floor(this.#running / 2)));
  }

  widen(): void {
    this.#width = Math.min(this.#widest, this.#width + 1);
  }

  #nextLane(): Lane | undefined {
    let next: Lane | undefined;
    for (const [key, lane] of this.#lanes) {
      if (lane.waiting.size === 0) {
        if (lane.running === 0) this.#lanes.delete(key);
      } else if (!next || (lane.running - next.running || lane.lastTurn - next.lastTurn) < 0) next = lane;
    }
    return next;
  }

  #admitWaiting(): void {
    clearTimeout(this.#timer);
    for (let lane = this.#nextLane(); lane && this.#running < this.#width; lane = this.#nextLane()) {
      const pauseMs = this.#pausedUntil - Date.now();
      if (pauseMs > 0) {
        this.#timer = setTimeout(() => this.#admitWaiting(), Math.min(pauseMs, LONGEST_TIMER_MS));
        return;
      }
      const [admit] = lane.waiting;
      if (!admit) return;
      lane.waiting.delete(admit);
      lane.running++;
      lane.lastTurn = ++this.#turns;
      this.#running++;
      admit();
    }
  }
}
