import type { Sandbox } from "@rbs/sandbox";
import type { SizedPath } from "../errors.ts";
import { nulFields } from "../run-git.ts";
import { LIST_NEW_FILES } from "./checkpoint-script.ts";
import { runScript } from "./shell.ts";

/** A new folder with more files than this is named as a whole, like a forgotten `node_modules`. */
const MAX_FILES_PER_FOLDER = 100;

/** Prints the names to descriptor 3 and their listing in the same order: both commands sort by bytes. */
const MEASURE = `for path; do
  if [ -f "$path" ] && [ ! -L "$path" ]; then printf "%s\\0" "$path" >&3; set -- "$@" "$path"; fi
  shift
done
[ $# = 0 ] || ls -ldnq -- "$@"`;

function totalBytes(files: SizedPath[]): number {
  return files.reduce((sum, file) => sum + file.bytes, 0);
}

function groupByNewFolder(files: SizedPath[], newFolders: Set<string>): SizedPath[] {
  const groups = new Map<string, SizedPath[]>();
  for (const file of files) {
    const folders = [...file.path.matchAll(/\//g)].map((slash) => file.path.slice(0, slash.index + 1));
    const key = folders.find((folder) => newFolders.has(folder)) ?? file.path;
    const group = groups.get(key) ?? [];
    group.push(file);
    groups.set(key, group);
  }
  return [...groups].flatMap(([path, group]) =>
    group.length > MAX_FILES_PER_FOLDER ? [{ path, bytes: totalBytes(group) }] : group,
  );
}

/** Takes the refused changes out of the index, and names the fewest paths without which the rest fits. */
export async function findOversized(sandbox: Sandbox, head: string, maxBytes: number): Promise<SizedPath[]> {
  const run = async (script: string): Promise<Buffer> =>
    (await runScript(sandbox, "measure the changed files", script)).stdout;
  const entries = await run(
    `git read-tree --reset ${head}\ngit ls-files -z -o --exclude-standard --directory`,
  );
  const listing = await run(`${LIST_NEW_FILES}
list_new_files .
{
  git ls-files -z -o --exclude-standard | xargs -0 sh -c '${MEASURE}' sh
  git ls-files -z -m | xargs -0 sh -c '${MEASURE}' sh
} 3>"$GIT_DIR/measured" >"$GIT_DIR/sizes"
git read-tree --reset ${head}
cat "$GIT_DIR/measured" "$GIT_DIR/sizes"`);

  const sizes = listing.toString("latin1", listing.lastIndexOf(0) + 1).split("\n");
  const files = nulFields(listing).map((path, index) => ({
    path,
    bytes: Number(sizes[index]?.split(/ +/)[4]) || 0,
  }));
  const candidates = groupByNewFolder(files, new Set(nulFields(entries)));
  let rest = totalBytes(candidates);
  return candidates
    .sort((a, b) => b.bytes - a.bytes)
    .filter((file, index) => {
      // A pack spends some bytes on each file, so the rest must fit with room to spare.
      if (index > 0 && rest <= maxBytes / 2) return false;
      rest -= file.bytes;
      return true;
    });
}
