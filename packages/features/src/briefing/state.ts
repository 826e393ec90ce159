import { defineState } from "@rbs/runtime";
import { LRUCache } from "lru-cache";

const REMEMBERED_SESSIONS = 200;

export const briefingState = defineState("briefing", (runtime) => ({
  runtime,
  /** What its sandboxes are like, by session. */
  systems: new LRUCache<string, string>({ max: REMEMBERED_SESSIONS }),
}));
