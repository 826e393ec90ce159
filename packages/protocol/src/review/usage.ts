import type { Usage } from "../events/index.ts";

/** The share of all input that was read from the cache. Null when there was no input. */
export function cacheHitRate({ input, cacheRead, cacheWrite }: Usage): number | null {
  const all = input + cacheRead + cacheWrite;
  return all === 0 ? null : cacheRead / all;
}
