import { pathspecs } from "../names.ts";
import { branchEntries } from "../objects/branch-entries.ts";
import { type CommitDetails, writeCommit } from "../objects/commit.ts";
import { type Packed, writePack } from "../objects/packs.ts";
import {
  type ChangedEntry,
  changedEntries,
  editTree,
  type IndexEntry,
  readBlobs,
  setEntries,
  treeOf,
  writeBlob,
} from "../objects/trees.ts";
import { type Git, nulFields, nulTerminated } from "../run-git.ts";
import { withoutUntouchedFiles } from "../working-tree/untracked-commit.ts";

export interface ResultRequest extends CommitDetails {
  /** The commit of a chain whose files the result gets. */
  checkpoint: string;
  /** The real base or the previous result; after an update from the base, the previous result and the new base. */
  parents: string[];
  /** Files or folders that stay as they are in the real base. */
  keepFromBase?: { base: string; paths: string[] };
  /** With the same date, the same request gives the same commit, so a retry pushes nothing new. */
  date: Date;
}

type TextMode = "always" | "auto" | "never";

function textMode(text: string | undefined, eol: string | undefined): TextMode {
  if (text === "auto") return "auto";
  if (text === "set" || (text === "unspecified" && (eol === "lf" || eol === "crlf"))) return "always";
  return "never";
}

/** Git's test for `text=auto`: no NUL and no lone carriage return. */
function looksLikeText(content: string): boolean {
  return !content.includes("\0") && !/\r(?!\n)/.test(content);
}

/** Checkpoints keep bytes as they are. A result stores line ends as `git add` would under the tree's attributes. */
async function normalizedEntries(indexed: Git, changed: ChangedEntry[]): Promise<IndexEntry[]> {
  const files = changed.filter((entry) => entry.mode.startsWith("100"));
  const input = nulTerminated(
    files.map((file) => file.rawPath),
    "latin1",
  );
  const answers = nulFields(
    await indexed.bytes(["check-attr", "--cached", "-z", "--stdin", "text", "eol"], { input }),
  );
  const marked = files
    .map((file, index) => ({ ...file, text: textMode(answers[index * 6 + 2], answers[index * 6 + 5]) }))
    .filter((file) => file.text !== "never");
  const blobs = await readBlobs(
    indexed,
    marked.map((file) => file.id),
  );

  const entries: IndexEntry[] = [];
  for (const [index, file] of marked.entries()) {
    if (!blobs[index]?.includes("\r\n")) continue;
    const content = blobs[index].toString("latin1");
    if (file.text === "auto" && !looksLikeText(content)) continue;
    // A file that is already stored with CRLF stays so, or every one of its lines would show as changed.
    const [before] = await readBlobs(indexed, file.oldMode.startsWith("100") ? [file.oldId] : []);
    if (before?.includes("\r\n")) continue;
    entries.push({
      ...file,
      id: await writeBlob(indexed, Buffer.from(content.replaceAll("\r\n", "\n"), "latin1")),
    });
  }
  return entries;
}

export async function writeResult(git: Git, request: ResultRequest): Promise<Packed | null> {
  const { checkpoint, parents, keepFromBase } = request;
  const [previous = checkpoint] = parents;
  const kept = keepFromBase?.paths ?? [];
  const [asInBase, changed, untouched, previousTree] = await Promise.all([
    keepFromBase && kept.length > 0
      ? changedEntries(git, checkpoint, keepFromBase.base, pathspecs(kept))
      : [],
    changedEntries(git, parents.at(-1) ?? previous, checkpoint, pathspecs([], kept)),
    withoutUntouchedFiles(git, checkpoint, parents, pathspecs([], kept)),
    treeOf(git, previous),
  ]);
  const tree = await editTree(git, checkpoint, async (indexed) => {
    await setEntries(indexed, asInBase);
    await setEntries(indexed, await normalizedEntries(indexed, changed));
    await setEntries(indexed, await branchEntries(indexed, checkpoint, changed));
    await setEntries(indexed, untouched);
  });
  if (parents.length === 1 && tree === previousTree) return null;
  const commit = await writeCommit(git, tree, parents, request);
  // Not thin: a machine without the real history must still be able to add all of a session's packs.
  return { commit, pack: await writePack(git, { want: [commit], have: parents, thin: false }) };
}
