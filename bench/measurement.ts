export interface Measurement {
  name: string;
  /** A ratio against a baseline from the same run, unless `unit` says otherwise. */
  value: number;
  unit?: string;
  target: { atMost: number } | { atLeast: number };
  /** The raw figures behind the value. */
  detail: string;
}

export function percentile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))] ?? Number.NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

export async function timeMs(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
