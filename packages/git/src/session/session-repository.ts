import { readFile, rm, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { GitError, UnknownRevisionError } from "../errors.ts";
import { ensureBareRepository, replaceFile } from "../folders.ts";
import { objectId } from "../names.ts";
import { type OffBranch, offBranchPaths } from "../objects/branch-entries.ts";
import { type CommitDetails, type Person, writeCommit } from "../objects/commit.ts";
import { importPacks, type Packed, writePack } from "../objects/packs.ts";
import { Repository } from "../objects/repository.ts";
import { changedEntries, readablePath } from "../objects/trees.ts";
import { type Variation, writeVariant } from "../objects/variant.ts";
import { cleanAddress, isLocal, type Remote } from "../remote/address.ts";
import { moveCheckedOutBranch, worktreeWith } from "../remote/checked-out-branch.ts";
import { uploadLfsObjects } from "../remote/lfs-transfer.ts";
import type { Mirror } from "../remote/mirror.ts";
import type { PushResult } from "../remote/push-result.ts";
import { pushCommit } from "../remote/transport.ts";
import { type AppliedEdit, applyEdit, applyRewind, commitEdit, type FileEdit } from "./edit.ts";
import { commitMerge, type MergeRequest, type MergeResult, mergeChains, mergeTrees } from "./merge.ts";
import { findOverlaps, type Overlap } from "./overlap.ts";
import {
  type Counterpart,
  type OutsideCommit,
  readCommits,
  type StandInRequest,
  writeStandIns,
} from "./pull.ts";
import { type ResultRequest, writeResult } from "./result.ts";
import { type Seed, type SeedRequest, writeSeed } from "./seed.ts";

export interface BlamedLines {
  /** The first line, counted from 1. */
  start: number;
  lines: number;
  commit: string;
}

export interface BaseUpdate {
  head: string;
  /** The chain's stand-in for the real base: its start commit, or what the last update returned. */
  chainBase: string;
  /** The real commit that the base has moved to. */
  newBase: string;
  /** The new base's history lacks the old one, so it counts even if its files are the same. */
  rewritten?: boolean;
  message: string;
  keepOurs?: string[];
}

export interface Pull extends Omit<StandInRequest, "base">, Pick<BaseUpdate, "head" | "chainBase"> {
  newBase: string | null;
}

export interface Pulled {
  merged: Exclude<MergeResult, { kind: "unchanged" }>;
  /** Oldest first. The last one is the branch's tip. */
  commits: (OutsideCommit & Counterpart)[];
  base: Counterpart | undefined;
}

/** A session's chains, as a cache: it has no refs, only gains objects, and stored packs can rebuild it. */
export class SessionRepository extends Repository {
  /** Where the content of Git LFS files and submodules comes from. */
  mirror: Mirror | undefined;

  /** The mirror lends its objects: the real history, which results and an agent's `git log` need. */
  static async open(folder: string, mirror?: Mirror): Promise<SessionRepository> {
    const repository = new SessionRepository(resolve(folder));
    await ensureBareRepository(repository.folder);
    repository.mirror = mirror;
    if (mirror) await repository.borrowFrom(mirror);
    return repository;
  }

  protected override get home(): string {
    return this.mirror?.folder ?? this.folder;
  }

  /** Takes them oldest first, and skips those that it has. */
  async addPacks(records: Packed[]): Promise<void> {
    const missing = new Set(await this.missing(records.map((record) => record.commit)));
    const needed = records.filter((record) => missing.delete(record.commit));
    await importPacks(this.git, this.objectsFolder, needed);
    const [absent] = await this.missing(needed.map((record) => record.commit));
    if (absent) throw new GitError(`The pack that is stored for ${absent} does not hold that commit.`);
  }

  async pack(commit: string, have: string[]): Promise<Packed> {
    return { commit, pack: await writePack(this.git, { want: [commit], have }) };
  }

  seed(request: SeedRequest): Promise<Seed> {
    return writeSeed(this.git, this.folder, request);
  }

  /** The parentless commit that a chain starts from. */
  startOf(head: string): Promise<string> {
    return this.git.text(["rev-list", "--max-parents=0", "--max-count=1", objectId(head)]);
  }

  /** Which checkpoint wrote which lines. Lines from the commits in `since`, or older, are left out. */
  async blame(commit: string, path: string, since: string[]): Promise<BlamedLines[]> {
    if ((await this.readFile(commit, path)) === null) return [];
    const range = [objectId(commit), ...since.map((id) => `^${objectId(id)}`)];
    const newer = await this.git.text(["rev-list", ...range]);
    if (!newer) return [];
    const isNewer = new Set(newer.split("\n"));
    return (await this.git.text(["blame", "--incremental", ...range, "--", path]))
      .split("\n")
      .flatMap((line) => {
        const [, id = "", start, lines] = /^([0-9a-f]{40}) \d+ (\d+) (\d+)$/.exec(line) ?? [];
        return id && isNewer.has(id) ? [{ start: Number(start), lines: Number(lines), commit: id }] : [];
      })
      .sort((a, b) => a.start - b.start);
  }

  /** The files and lines that both chains have changed since they parted. */
  async overlappingLines(a: string, b: string, { exclude }: { exclude?: string[] } = {}): Promise<Overlap[]> {
    const base = await this.mergeBase(a, b);
    if (base === null || base === a || base === b) return [];
    const options = { exclude, maxPatchBytes: 0 };
    const [ofA, ofB, differing] = await Promise.all([
      this.diff(base, a, options),
      this.diff(base, b, options),
      changedEntries(this.git, a, b),
    ]);
    return findOverlaps(ofA, ofB, new Set(differing.map((entry) => readablePath(entry.rawPath))));
  }

  /** Markers that `theirs` has left unresolved count as a conflict too. */
  async merge(request: MergeRequest): Promise<MergeResult> {
    if (await this.isAncestor(request.theirs, request.ours)) return { kind: "unchanged" };
    return mergeChains(this.git, this.objectsFolder, request);
  }

  commitEdit(edit: FileEdit): Promise<Packed | null> {
    return commitEdit(this.git, edit);
  }

  applyEdit(head: string, edit: string): Promise<AppliedEdit> {
    return applyEdit(this.git, this.objectsFolder, head, edit);
  }

  applyRewind(head: string, target: string): Promise<AppliedEdit> {
    return applyRewind(this.git, head, target);
  }

  /** The chain merges a stand-in with the new base's tree, so that it never depends on the remote's history. */
  async updateFromBase(update: BaseUpdate): Promise<MergeResult & { chainBase: string }> {
    const { head, chainBase, newBase, message, keepOurs } = update;
    await this.requireHistory([newBase]);
    const tree = await this.treeOf(newBase);
    if (!update.rewritten && tree === (await this.treeOf(chainBase))) return { kind: "unchanged", chainBase };
    const standIn = await this.baseStandIn(chainBase, newBase);
    const request = {
      ours: head,
      theirs: standIn,
      message,
      keepOurs,
      labels: { ours: "session", theirs: "base" },
    };
    const merged = await mergeTrees(this.git, this.objectsFolder, request);
    return { ...(await commitMerge(this.git, request, merged, [head])), chainBase: standIn };
  }

  /** A commit for people, on the real history. Null when it would change nothing. */
  async resultCommit(request: ResultRequest): Promise<Packed | null> {
    await this.requireHistory(request.parents);
    return writeResult(this.git, request);
  }

  offBranch(from: string, checkpoint: string, only?: string[]): Promise<Map<string, OffBranch>> {
    return offBranchPaths(this.git, from, checkpoint, only);
  }

  /** A child of `commit` with some other files, for a throw-away sandbox. It is stored nowhere else. */
  variant(commit: string, variation: Variation): Promise<string> {
    return writeVariant(this.git, commit, variation);
  }

  /** Another commit with the files of `commit`. */
  async commitTree(commit: string, parents: string[], details: CommitDetails): Promise<string> {
    return writeCommit(this.git, await this.treeOf(commit), parents, details);
  }

  async recommit(commit: string, parents: string[], details: CommitDetails): Promise<Packed> {
    return this.packWhole(await this.commitTree(commit, parents, details), parents);
  }

  /** A pack that can be added where the commits in `have` are absent. */
  async packWhole(commit: string, have: string[]): Promise<Packed> {
    return { commit, pack: await writePack(this.git, { want: [commit], have, thin: false }) };
  }

  /** Those of `commits` that are no ancestor of another, in their order. */
  async independent(commits: string[]): Promise<string[]> {
    const distinct = [...new Set(commits)];
    if (distinct.length < 2) return distinct;
    await this.requireHistory(distinct);
    const kept = await this.git.text(["merge-base", "--independent", ...distinct.map(objectId)]);
    return distinct.filter((commit) => kept.includes(commit));
  }

  async committerOf(commit: string): Promise<Person> {
    const [found] = await readCommits(this.git, commit, { limit: 1, rewritten: true });
    if (!found) throw new UnknownRevisionError(`The commit ${commit} is not on this machine.`);
    return found.person;
  }

  /** Merges a branch's commits into a chain. With `newBase`, the chain's base moves there too. */
  async pull({ head, chainBase, newBase, ...request }: Pull): Promise<Pulled> {
    const base = newBase
      ? { commit: newBase, standIn: await this.baseStandIn(chainBase, newBase) }
      : undefined;
    const commits = await writeStandIns(this.git, { ...request, base });
    const merge = {
      ours: head,
      theirs: commits.at(-1)?.standIn ?? head,
      message: `Merge ${request.tip}`,
      labels: { ours: "session", theirs: "pushed" },
    };
    const tree = await mergeTrees(this.git, this.objectsFolder, merge);
    return { merged: await commitMerge(this.git, merge, tree, [head]), commits, base };
  }

  /** It forces only over `replaces`. A branch that is checked out on this machine moves with its files. */
  async push(remote: Remote, commit: string, branch: string, replaces?: string): Promise<PushResult> {
    const failed = this.mirror && (await uploadLfsObjects(this.git, this.mirror, remote, commit));
    if (failed) return failed;
    const pushed = await pushCommit(this.git, remote, commit, branch, replaces);
    const url = cleanAddress(remote.url);
    const worktree = pushed.status === "refused" && isLocal(url) ? await worktreeWith(url, branch) : null;
    return worktree ? moveCheckedOutBranch(worktree, this.git, { commit, branch, replaces }) : pushed;
  }

  private async baseStandIn(chainBase: string, newBase: string): Promise<string> {
    return writeCommit(this.git, await this.treeOf(newBase), [chainBase], { message: `Base at ${newBase}` });
  }

  private async requireHistory(commits: string[]): Promise<void> {
    const [absent] = await this.missing(commits);
    if (absent)
      throw new UnknownRevisionError(
        `The commit ${absent} is not on this machine. If the remote has lost it, download the patch instead.`,
      );
  }

  private async borrowFrom(mirror: Mirror): Promise<void> {
    const alternates = join(this.objectsFolder, "info/alternates");
    const line = `${mirror.objectsFolder}\n`;
    if ((await readFile(alternates, "utf8").catch(() => "")) === line) return;
    // A link follows the mirror's list as it changes. While that is absent, git sees a full history.
    const shallow = join(this.folder, "shallow");
    await rm(shallow, { force: true });
    await symlink(join(mirror.folder, "shallow"), shallow).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    });
    await replaceFile(alternates, line);
  }
}
