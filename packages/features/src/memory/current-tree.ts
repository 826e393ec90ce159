import { mirrorOf, type Runtime } from "@rbs/runtime";
import { getMemoryStatus, getRepository } from "@rbs/store";
import { DefaultTree } from "./default-tree.ts";
import { memoryState } from "./state.ts";
import { refreshMemory } from "./sync/refresh.ts";

/** Null while the remote has never been within this machine's reach. */
export async function defaultTree(runtime: Runtime, repositoryId: string): Promise<DefaultTree | null> {
  const repository = await getRepository(runtime.db, repositoryId);
  await refreshMemory(runtime, repositoryId, { freshMs: 5000, patienceMs: 3000 });
  const { head } = await getMemoryStatus(runtime.db, repositoryId);
  const trees = runtime.stateOf(memoryState).trees;
  const known = trees.get(repositoryId);
  if (known?.head === head) return known;
  const mirror = await mirrorOf(runtime, repository);
  if (head === null || !(await mirror.has(head))) return known ?? null;
  const tree = new DefaultTree(
    mirror,
    head,
    (await mirror.listFiles(head)).map(({ path }) => path),
  );
  trees.set(repositoryId, tree);
  return tree;
}
