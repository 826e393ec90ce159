export interface TimeWindow {
  from: number;
  to: number;
}

const SHORTEST_MS = 20;
const TICK_STEPS = [
  1,
  2,
  5,
  10,
  20,
  50,
  100,
  200,
  500,
  ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map((seconds) => seconds * 1000),
];

/** The same length where possible, moved to lie within the session. */
export function within({ from, to }: TimeWindow, durationMs: number): TimeWindow {
  const length = Math.min(durationMs, Math.max(SHORTEST_MS, to - from));
  const start = Math.round(Math.max(0, Math.min(from, durationMs - length)));
  return { from: start, to: Math.round(start + length) };
}

export function zoomed({ from, to }: TimeWindow, factor: number): TimeWindow {
  const margin = ((to - from) * (1 - factor)) / 2;
  return { from: from + margin, to: to - margin };
}

export function panned({ from, to }: TimeWindow, share: number): TimeWindow {
  return { from: from + (to - from) * share, to: to + (to - from) * share };
}

/** How far across the window a time is, in percent. */
export function percentAt({ from, to }: TimeWindow, time: number): number {
  return Math.min(100, Math.max(0, ((time - from) / (to - from)) * 100));
}

/** Round times, about `most` of them at most. */
export function ticksIn({ from, to }: TimeWindow, most: number): number[] {
  const least = (to - from) / most;
  const step = TICK_STEPS.find((each) => each >= least) ?? Math.ceil(least / 3_600_000) * 3_600_000;
  const first = Math.ceil(from / step);
  return Array.from(
    { length: Math.max(0, Math.ceil(to / step) - first) },
    (_, index) => (first + index) * step,
  );
}

/** `1:05`, `1:02:05` or `0:01.25`, as on a stopwatch. */
export function formatClock(ms: number): string {
  const hours = Math.floor(ms / 3_600_000);
  const clock = new Date(ms)
    .toISOString()
    .slice(14, 23)
    .replace(/\.000$|(?<=\.\d+?)0+$/, "");
  return hours > 0 ? `${hours}:${clock}` : clock.replace(/^0/, "");
}
