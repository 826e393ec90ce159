import { LRUCache } from "lru-cache";
import type { TreeFile } from "./browse.ts";

/** About 30 MB. */
const MAX_REMEMBERED_FILES = 150_000;
const MAX_REMEMBERED_COMMITS = 50;

const finished = new LRUCache<string, readonly TreeFile[]>({
  max: MAX_REMEMBERED_COMMITS,
  maxSize: MAX_REMEMBERED_FILES,
  sizeCalculation: (files) => files.length + 1,
});
const underWay = new Map<string, Promise<readonly TreeFile[]>>();

/**
 * A commit's files never change, and a session's start asks for them several times. A remembered listing is the same array
 * each time, so what is worked out from it can be kept in a `WeakMap`. `home` names the repository, so that
 * knowing a commit's id shows nothing of another's.
 */
export async function rememberedListing(
  home: string,
  commit: string,
  list: () => Promise<TreeFile[]>,
): Promise<readonly TreeFile[]> {
  const key = `${commit} ${home}`;
  const known = finished.get(key) ?? underWay.get(key);
  if (known) return known;
  const listing = list().finally(() => underWay.delete(key));
  underWay.set(key, listing);
  finished.set(key, await listing);
  return listing;
}
