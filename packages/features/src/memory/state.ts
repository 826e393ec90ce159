import { defineState } from "@rbs/runtime";
import { LRUCache } from "lru-cache";
import type { DefaultTree } from "./default-tree.ts";
import type { LiveMemory } from "./live-memory.ts";

const REMEMBERED_VIEWPOINTS = 100;
const REMEMBERED_TREES = 10;

export const memoryState = defineState("memory", (runtime) => ({
  runtime,
  /** By viewpoint. The other maps are by repository. */
  memories: new LRUCache<string, LiveMemory>({ max: REMEMBERED_VIEWPOINTS }),
  trees: new LRUCache<string, DefaultTree>({ max: REMEMBERED_TREES }),
  refreshes: new Map<string, { startedAt: number; done: Promise<unknown> }>(),
  syncs: new Map<string, { again: boolean }>(),
  /** The last waiting change whose session this process has told. */
  told: new Map<string, number>(),
}));
