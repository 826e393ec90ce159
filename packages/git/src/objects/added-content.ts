import { objectId } from "../names.ts";
import { type Git, nulFields } from "../run-git.ts";
import { changedEntries, hasContent, NO_OBJECT, readablePath, readBlobs } from "./trees.ts";

export interface FoundString {
  path: string;
  /** Which of the given strings it is. The string itself may be a secret, so it is not repeated. */
  index: number;
}

const FILES_PER_READ = 200;

function occurrences(content: Buffer | undefined, text: string): number {
  let count = 0;
  for (let at = content?.indexOf(text) ?? -1; at >= 0; at = content?.indexOf(text, at + 1) ?? -1) count++;
  return count;
}

/** Counts in whole files, so it also finds strings that span lines, sit in binary files or name a file. */
export async function findAdded(
  git: Git,
  from: string,
  to: string,
  strings: string[],
): Promise<FoundString[]> {
  const sought = strings.flatMap((text, index) =>
    text
      ? [
          {
            index,
            forms: [...new Set([text, text.replace(/\r?\n/g, "\r\n"), text.replaceAll("\r\n", "\n")])],
          },
        ]
      : [],
  );
  if (sought.length === 0) return [];
  const entries = (await changedEntries(git, from, to)).filter(hasContent);
  const found: FoundString[] = [];
  for (let start = 0; start < entries.length; start += FILES_PER_READ) {
    const batch = entries.slice(start, start + FILES_PER_READ);
    const ids = batch.flatMap((entry) =>
      hasContent({ mode: entry.oldMode }) ? [entry.id, entry.oldId] : [entry.id],
    );
    const blobs = new Map((await readBlobs(git, ids)).map((blob, index) => [ids[index], blob]));
    for (const { id, oldId, rawPath } of batch) {
      const path = readablePath(rawPath);
      const isAdded = (text: string): boolean =>
        occurrences(blobs.get(id), text) > occurrences(blobs.get(oldId), text) ||
        (oldId === NO_OBJECT && path.includes(text));
      for (const { index, forms } of sought) if (forms.some(isAdded)) found.push({ path, index });
    }
  }
  return found;
}

/** Files with more `<<<<<<<` or `>>>>>>>` lines in `to` than in `from`. A lone `=======` is a heading's underline. */
export async function newConflictMarkers(git: Git, from: string, to: string): Promise<string[]> {
  const marker = "^(<<<<<<<|>>>>>>>) ";
  const args = [
    "diff-tree",
    "-r",
    "-z",
    "-M",
    "--diff-filter=AMR",
    `-G${marker}`,
    objectId(from),
    objectId(to),
  ];
  const fields = nulFields(await git.bytes(args));
  const count = (blob: Buffer | undefined): number =>
    blob?.toString("latin1").match(RegExp(marker, "gm"))?.length ?? 0;
  const paths: string[] = [];
  while (fields.length > 0) {
    const [, , oldId = "", id = "", status = ""] = fields.shift()?.split(" ") ?? [];
    const path = fields.splice(0, status.startsWith("R") ? 2 : 1).at(-1) ?? "";
    const [after, before] = await readBlobs(git, status === "A" ? [id] : [id, oldId]);
    if (count(after) > count(before)) paths.push(path);
  }
  return paths;
}
