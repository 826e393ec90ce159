import { copyFile, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { GitError, PatchError } from "../errors.ts";
import { withScratchFolder, writeBareLayout } from "../folders.ts";
import { branchRef, objectId } from "../names.ts";
import { writeCommit } from "../objects/commit.ts";
import { type Packed, writePack } from "../objects/packs.ts";
import { treeOf } from "../objects/trees.ts";
import { Git, nulFields, nulTerminated } from "../run-git.ts";
import type { Untracked } from "../working-tree/untracked.ts";
import { UNTRACKED_MESSAGE } from "../working-tree/untracked-commit.ts";
import type { PushResult } from "./push-result.ts";

const UNFINISHED_OPERATIONS = [
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "rebase-merge",
  "rebase-apply",
];

/** A person's own settings decide what is ignored and how line ends are stored in their checkout. */
function gitIn(folder: string): Git {
  return new Git({ cwd: folder, userConfig: true });
}

function gitPath(git: Git, name: string): Promise<string> {
  return git.text(["rev-parse", "--path-format=absolute", "--git-path", name]);
}

export async function locateRepository(
  path: string,
): Promise<{ folder: string; kind: "bare" | "checkout" } | null> {
  if (!(await stat(path).catch(() => null))?.isDirectory()) return null;
  const git = gitIn(path);
  const top = await git.try(["rev-parse", "--show-toplevel"]);
  if (top.exitCode === 0) return { folder: top.stdout.toString().replace(/\n$/, ""), kind: "checkout" };
  const inside = await git.try(["rev-parse", "--is-bare-repository", "--absolute-git-dir"]);
  if (inside.exitCode !== 0) return null;
  const [isBare, folder = path] = inside.stdout.toString().split("\n");
  if (isBare === "true") return { folder, kind: "bare" };
  return folder.endsWith("/.git") ? locateRepository(folder.slice(0, -"/.git".length)) : null;
}

/** The copy keeps the original's time, by which git tells which entries it may not trust. */
async function copyIndex(from: string, to: string): Promise<void> {
  const times = await stat(from).catch(() => null);
  if (!times) return;
  await copyFile(from, to);
  await utimes(to, times.atime, times.mtime);
}

/**
 * Reads the working tree into an index and an object folder of our own. `objects` holds `start`.
 * Untracked files get a commit of their own, by which a result tells them from the rest.
 */
export function snapshotWorkingTree(
  folder: string,
  objects: string,
  start: string,
  untracked: () => Promise<Untracked>,
): Promise<Packed | null> {
  return withScratchFolder(async (scratch) => {
    const theirs = gitIn(folder);
    const [index, theirObjects] = await Promise.all([
      gitPath(theirs, "index"),
      gitPath(theirs, "objects"),
      writeBareLayout(scratch),
    ]);
    await copyIndex(index, join(scratch, "index"));
    const alternates = [objects, theirObjects].map((path) => JSON.stringify(path));
    const env = {
      GIT_INDEX_FILE: join(scratch, "index"),
      GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.join(":"),
    };
    const config: [string, string][] = [
      ["core.splitIndex", "false"],
      ["core.safecrlf", "false"],
    ];
    const reader = theirs.with({ env, config });
    await reader.bytes(["add", "-u"]);
    const ours = Git.bare(scratch).with({ env });
    const [tracked, startTree, { rawFiles }] = await Promise.all([
      reader.text(["write-tree"]),
      treeOf(ours, start),
      untracked(),
    ]);
    let tree = tracked;
    if (rawFiles.length > 0) {
      const input = nulTerminated(rawFiles, "latin1");
      await reader.bytes(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
      tree = await reader.text(["write-tree"]);
    }

    if (tree === startTree) return null;
    let commit = await writeCommit(ours, tracked, [start], { message: "Uncommitted changes" });
    if (tree !== tracked) commit = await writeCommit(ours, tree, [commit], { message: UNTRACKED_MESSAGE });
    return { commit, pack: await writePack(ours, { want: [commit], have: [start] }) };
  });
}

/** Moves the checked-out branch to `commit`, which `source` holds, unless a change of the user's is in the way. */
export async function fastForward(
  folder: string,
  source: Git,
  commit: string,
  branch: string,
): Promise<PushResult> {
  const git = gitIn(folder);
  if ((await git.ask(["symbolic-ref", "-q", "HEAD"])) !== branchRef(branch))
    return { status: "refused", detail: `${branch} is not checked out in ${folder}.` };
  for (const name of UNFINISHED_OPERATIONS)
    if (await stat(await gitPath(git, name)).catch(() => null))
      return { status: "refused", detail: `A merge, rebase or the like is unfinished in ${folder}.` };

  const head = await git.text(["rev-parse", "HEAD"]);
  if (head === objectId(commit)) return { status: "ok" };
  if ((await source.try(["merge-base", "--is-ancestor", head, commit])).exitCode !== 0)
    return { status: "moved", detail: `${branch} has moved in ${folder}.` };

  // Git itself would bring back a file that the user has deleted but not staged.
  const touched = new Set(
    nulFields(await source.bytes(["diff-tree", "-r", "-z", "--name-only", head, commit])),
  );
  const status = await git.bytes(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"]);
  const inTheWay = nulFields(status)
    .map((line) => line.slice(3))
    .filter((path) => touched.has(path));
  if (inTheWay.length > 0)
    return { status: "refused", detail: `There are uncommitted changes to ${inTheWay.join(", ")}.` };

  await git.bytes(["unpack-objects", "-q"], {
    input: await writePack(source, { want: [commit], have: [head] }),
  });
  const flags = [
    "--ff-only",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
    "--no-squash",
  ];
  const result = await git.try(["merge", "-q", ...flags, commit]);
  if (result.exitCode === 0) return { status: "ok" };
  return {
    status: (await git.text(["rev-parse", "HEAD"])) === head ? "refused" : "moved",
    detail: result.stderr,
  };
}

/** Changes the working tree of the checkout that holds `folder`: every file or none, and never its index. */
export async function applyPatch(folder: string, patch: Uint8Array, leaveOut: string[] = []): Promise<void> {
  const found = await locateRepository(folder);
  if (found?.kind !== "checkout") throw new GitError(`${folder} is not in a git checkout.`);
  if (patch.length === 0) return;
  const git = gitIn(found.folder);
  const excluded = leaveOut.map((path) => `--exclude=${path.replace(/[\\*?[]/g, "\\$&")}`);
  const apply = ["apply", "--whitespace=nowarn", ...excluded];
  const result = await git.try(apply, { input: patch });
  if (result.exitCode === 0) return;
  const isApplied = (await git.try([...apply, "--reverse", "--check"], { input: patch })).exitCode === 0;
  throw new PatchError(
    isApplied
      ? `Nothing was changed: ${found.folder} already has these changes.`
      : `Nothing was changed: the patch does not fit the files in ${found.folder}.\n${result.stderr}`,
  );
}

/** Whether the checked-out branch changes anything outside `ignored` that no remote has yet. */
export async function hasUnpushedCommits(folder: string, ignored: string): Promise<boolean> {
  const git = new Git({ cwd: folder, userConfig: true });
  const unpushed = ["rev-list", "-1", "HEAD", "--not", "--remotes", "--", `:(top,exclude)${ignored}`];
  if ((await git.bytes(["for-each-ref", "--count=1", "refs/remotes"])).length === 0) return false;
  return (await git.bytes(unpushed)).length > 0;
}
