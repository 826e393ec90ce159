import type { Position } from "./prefix.ts";

const LOOK_BACK_BLOCKS = 20;
const MINIMUM_TOKENS = 1024;
const LIFETIME_MS = 5 * 60_000;

export interface InputUsage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

/** Bills a prompt as the API's cache would. */
export class PromptCache {
  /** Oldest first. */
  readonly #expiries = new Map<string, number>();

  charge(positions: Position[], marksLastBlock: boolean): InputUsage {
    const now = Date.now();
    for (const [key, expiry] of this.#expiries) {
      if (expiry > now) break;
      this.#expiries.delete(key);
    }
    const breakpoints = [...positions.entries()].filter(
      ([index, { block, tokens }]) =>
        tokens >= MINIMUM_TOKENS &&
        (block.cache_control || (marksLastBlock && index === positions.length - 1)),
    );
    let read = 0;
    for (const [index] of breakpoints) {
      const reach = positions.slice(Math.max(0, index + 1 - LOOK_BACK_BLOCKS), index + 1);
      read = Math.max(read, reach.findLast(({ cacheKey }) => this.#expiries.has(cacheKey))?.tokens ?? 0);
    }
    for (const [, { cacheKey }] of breakpoints) {
      this.#expiries.delete(cacheKey);
      this.#expiries.set(cacheKey, now + LIFETIME_MS);
    }
    const cached = breakpoints.at(-1)?.[1].tokens ?? 0;
    return {
      input_tokens: (positions.at(-1)?.tokens ?? 0) - cached,
      cache_creation_input_tokens: cached - read,
      cache_read_input_tokens: read,
    };
  }
}
