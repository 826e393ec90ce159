import { GitError } from "../errors.ts";
import { isTreePath } from "../names.ts";
import { type Git, nulFields } from "../run-git.ts";
import { type CommitDetails, writeCommit } from "./commit.ts";
import {
  editTree,
  type IndexEntry,
  NO_OBJECT,
  readablePath,
  setEntries,
  treeOf,
  writeBlob,
} from "./trees.ts";

export interface FileCommit extends CommitDetails {
  parent: string;
  /** Null content deletes the file. */
  changes: { path: string; content: Uint8Array | string | null }[];
}

/** Git would silently replace a file or symlink that stands where a folder is needed, and the reverse. */
function checkRoom(rawPath: string, modes: Map<string, string>): void {
  const parts = rawPath.split("/");
  const above = parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
  const obstacle =
    above.find((folder) => modes.has(folder)) ??
    (modes.has(rawPath) ? undefined : [...modes.keys()].find((path) => path.startsWith(`${rawPath}/`)));
  if (obstacle)
    throw new GitError(`Cannot write ${readablePath(rawPath)}: ${readablePath(obstacle)} is in the way.`);
}

export async function commitFiles(git: Git, request: FileCommit): Promise<string | null> {
  const odd = request.changes.find(({ path }) => !isTreePath(path));
  if (odd) throw new GitError(`${JSON.stringify(odd.path)} is not a path inside the repository.`);

  const tree = await editTree(git, request.parent, async (indexed) => {
    const listed = nulFields(await indexed.bytes(["ls-files", "-z", "--stage"]), "latin1");
    const modes = new Map(listed.map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(0, 6)]));
    const entries: IndexEntry[] = [];
    for (const { path, content } of request.changes) {
      const rawPath = Buffer.from(path).toString("latin1");
      if (content === null) {
        modes.delete(rawPath);
        entries.push({ mode: "0", id: NO_OBJECT, rawPath });
        continue;
      }
      checkRoom(rawPath, modes);
      const mode = modes.get(rawPath) === "100755" ? "100755" : "100644";
      modes.set(rawPath, mode);
      entries.push({ mode, id: await writeBlob(git, content), rawPath });
    }
    await setEntries(indexed, entries);
  });
  return tree === (await treeOf(git, request.parent))
    ? null
    : writeCommit(git, tree, [request.parent], request);
}
