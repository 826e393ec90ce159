import type { Runtime } from "@rbs/runtime";
import { LiveMemory, type Viewpoint } from "./live-memory.ts";
import { memoryState } from "./state.ts";

export async function currentMemory(
  runtime: Runtime,
  viewpoint: Viewpoint,
  options?: { rereadTree?: boolean },
): Promise<LiveMemory> {
  const memories = runtime.stateOf(memoryState).memories;
  const key = JSON.stringify([viewpoint.repositoryId, viewpoint.privateSession, viewpoint.workingTree]);
  const memory = memories.get(key) ?? new LiveMemory(runtime, viewpoint);
  memories.set(key, memory);
  await memory.catchUp(options);
  return memory;
}
