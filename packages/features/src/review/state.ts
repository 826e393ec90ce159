import { defineState } from "@rbs/runtime";
import type { LRUCache } from "lru-cache";

export const reviewState = defineState("indexing", () => ({
  /** For each fold, how far it has read the sessions that were last asked for. */
  folds: new Map<object, LRUCache<string, Promise<unknown>>>(),
}));
