/** Lengths are in UTF-16 code units. Entries that people type are bound only by `fileBytes`. */
export const MEMORY_LIMITS = {
  contentLength: 16_000,
  tags: 32,
  tagLength: 100,
  pathLength: 4096,
  queryLength: 2000,
  fileBytes: 32 * 1024 * 1024,
  /** The default budget of one injection, about 6,000 tokens of English. */
  injectionLength: 24_000,
  /** Leaves room to say what was left out. */
  smallestInjectionLength: 400,
} as const;
