import { posix } from "node:path";
import type { Sandbox } from "@rbs/sandbox";
import { CheckpointTooLargeError, GitError } from "../errors.ts";
import { objectId } from "../names.ts";
import { formatMessage } from "../objects/commit.ts";
import { type FileChange, type FileDiff, parseDiff } from "../objects/diff.ts";
import { foldIgnored, ignoredFilesAt } from "../objects/ignored-files.ts";
import { isWholePack, type Packed } from "../objects/packs.ts";
import { Git } from "../run-git.ts";
import type { SessionRepository } from "../session/session-repository.ts";
import { conversionsOf } from "./attributes.ts";
import { checkpointScript, MAX_DIFF_BYTES, resetScript, TOO_LARGE } from "./checkpoint-script.ts";
import {
  cloneScript,
  moveAgentHeadScript,
  RECEIVE_PACK,
  renameBranchScript,
  writeAttributesScript,
} from "./clone-script.ts";
import { undoSetup } from "./leftovers.ts";
import { lfsFilterConfig } from "./lfs-files.ts";
import { findOversized } from "./oversize.ts";
import { packLooseObjects } from "./repack.ts";
import { MIRROR_OBJECTS, runScript, WORKSPACE } from "./shell.ts";
import { submoduleNotices, submodulesAfter, undoSubmoduleSetupScript } from "./submodule-script.ts";
import { fillSubmodules, prepareTree, type TreeSetup } from "./tree-setup.ts";
import { filterNotices, ignoredNotice, unsavedProblem } from "./unsaved.ts";

export interface CheckoutOptions {
  /** Its `/workspace` and `/rbs/git` are empty. */
  sandbox: Sandbox;
  /** Holds `head`. */
  repository: SessionRepository;
  /** The commit of the chain whose files are written. */
  head: string;
  /** The real commit that the agent's own `git log` and `git diff` start from. */
  base: string;
  /** The name of the branch that the agent finds itself on. */
  branch: string;
  /** Whether the objects of the repository's mirror are mounted at `/rbs/objects`. */
  sharesFolders: boolean;
}

export interface CheckpointOptions {
  /** The files that an editing tool wrote, or "all" after a command. */
  paths: string[] | "all";
  message: string;
  /** The limit on the pack. */
  maxBytes?: number;
  /** Paths that stay as they are in the last checkpoint, such as those that were too large. */
  leaveOut?: string[];
}

export interface Checkpoint extends Packed {
  parent: string;
  files: FileChange[];
  patch: string;
  patchTruncated: boolean;
}

/** Something about the files that both the agent and the person must hear. */
export interface FileNotice {
  text: string;
  /** Whether a change is missing from the checkpoints. */
  unsaved?: boolean;
}

export const DEFAULT_MAX_CHECKPOINT_BYTES = 50 * 2 ** 20;
/** Source code packs to about a quarter. New files beyond that are refused unread, which spares hashing a gigabyte. */
const EXPECTED_COMPRESSION = 4;
const PATCH_LIMITS = { maxPatchBytes: 256 * 1024, maxFilePatchBytes: 64 * 1024 };
const MAX_MESSAGE_LENGTH = 4096;

/** The head lives here and not in the sandbox, so a checkpoint whose answer was lost leaves no gap in the chain. */
interface Chain {
  head: string;
  tree: string;
  borrowsObjects: boolean;
  /** A commit in the sandbox that has none of the agent's changes. */
  base: string;
  setup: TreeSetup;
  /** The ignored files that the head holds for the session alone. */
  ignored: Set<string>;
  /** What file tools wrote since the head. */
  written: Set<string>;
  notices: FileNotice[];
  /** Set while files other than those named may have changed, as after a checkpoint that failed. */
  needsFullScan?: boolean;
  /** Settles when the last script has ended. */
  idle: Promise<unknown>;
}

/** A chain's working tree inside a sandbox. */
export class Checkout {
  private constructor(
    private readonly sandbox: Sandbox,
    private readonly chain: Chain,
  ) {}

  static async create(options: CheckoutOptions): Promise<Checkout> {
    const { sandbox, repository, head, base, branch, sharesFolders } = options;
    const hasBase = await repository.has(base);
    const { mirror } = repository;
    const [seed, prepared, ignored, agentBase] = await Promise.all([
      repository.seed({ head, base: hasBase ? base : null, borrowsBase: sharesFolders, have: [] }),
      prepareTree(sandbox, { repository, mirror, commit: head, borrowsObjects: sharesFolders }),
      ignoredFilesAt(Git.bare(repository.folder), head),
      hasBase ? base : repository.startOf(head),
    ]);
    const script = cloneScript({
      head,
      base: agentBase,
      attributes: prepared.attributes,
      filterConfig: lfsFilterConfig(sandbox),
      branch,
      shallow: seed.shallow,
      borrowedObjects: sharesFolders ? sandbox.pathOf(MIRROR_OBJECTS) : null,
    });
    const { stdout } = await runScript(sandbox, "check out the repository", script, { stdin: seed.pack });
    const tree = objectId(stdout.toString().trim());
    const setup = await fillSubmodules(sandbox, mirror, head, prepared);
    return new Checkout(sandbox, {
      head,
      tree,
      borrowsObjects: sharesFolders,
      base: agentBase,
      setup,
      ignored,
      written: new Set(),
      notices: setup.warnings.map((text) => ({ text })),
      idle: Promise.resolve(),
    });
  }

  /** Takes over a clone that exists and that nobody else checkpoints. Its files are left as they are. */
  static async attach(sandbox: Sandbox, head: string): Promise<Checkout> {
    const script = `git read-tree --reset ${objectId(head)}
git rev-parse ${head}^{tree}
if [ -s "$GIT_DIR/objects/info/alternates" ]; then echo borrows; fi`;
    const [tree = "", borrows] = (await runScript(sandbox, "open the clone", script)).stdout
      .toString()
      .split("\n");
    return new Checkout(sandbox, {
      head,
      tree: objectId(tree),
      borrowsObjects: !!borrows,
      base: head,
      setup: { ...conversionsOf([]), submodules: [], warnings: [] },
      ignored: new Set(),
      written: new Set(),
      notices: [],
      needsFullScan: true,
      idle: Promise.resolve(),
    });
  }

  get head(): string {
    return this.chain.head;
  }

  /** What has come up since the last call. */
  takeNotices(): FileNotice[] {
    return this.chain.notices.splice(0);
  }

  /** The same clone, seen from another sandbox with the same mounts. Both extend one chain, in turn. */
  in(sandbox: Sandbox): Checkout {
    return new Checkout(sandbox, this.chain);
  }

  /** Has the next checkpoint keep these files, which a tool wrote by name, even if git ignores them. */
  keep(paths: string[]): void {
    void this.inTurn(async () => {
      for (const path of paths) this.chain.written.add(this.relative(path));
    });
  }

  /** What is asked of it from now on waits for `moment`. */
  holdUntil(moment: Promise<void>): void {
    void this.inTurn(() => moment);
  }

  /** Null when no file has changed. If it throws, the head stays, and a later checkpoint takes up the changes. */
  checkpoint(options: CheckpointOptions): Promise<Checkpoint | null> {
    const { paths, leaveOut = [], maxBytes = DEFAULT_MAX_CHECKPOINT_BYTES } = options;
    return this.inTurn(async () => {
      if (paths !== "all") for (const path of paths) this.chain.written.add(this.relative(path));
      const scansAll = paths === "all" || this.chain.needsFullScan;
      if (!scansAll && paths.length === 0) return null;
      this.chain.needsFullScan = true;
      const parent = this.chain.head;
      const boundary = crypto.randomUUID();
      const script = checkpointScript({
        parent,
        parentTree: this.chain.tree,
        paths: scansAll ? "all" : paths.map((path) => this.relative(path)),
        written: [...this.chain.written],
        ignored: [...this.chain.ignored],
        submodules: this.chain.setup.submodules,
        leaveOut,
        message: formatMessage({ message: options.message.slice(0, MAX_MESSAGE_LENGTH) }),
        maxNewBytes: Math.floor(maxBytes * EXPECTED_COMPRESSION),
        boundary,
      });
      const maxOutputBytes = Math.ceil(maxBytes) + MAX_DIFF_BYTES + 1024;
      const { stdout, stderr, overflow } = await runScript(this.sandbox, "save a checkpoint", script, {
        maxOutputBytes,
      });
      if (stdout.length === 0) {
        await this.takeStock(parent, [], stderr);
        return null;
      }

      const packStart = stdout.indexOf("\n") + 1;
      const packEnd = stdout.indexOf(boundary, packStart);
      const [commit = "", tree = ""] = stdout.toString("latin1", 0, packStart - 1).split(" ");
      if (commit === TOO_LARGE || overflow || packEnd - packStart > maxBytes)
        throw new CheckpointTooLargeError(await findOversized(this.sandbox, parent, maxBytes), maxBytes);

      // A copy, so that whoever keeps the pack does not keep the diff alive with it.
      const pack = Buffer.from(stdout.subarray(packStart, packEnd));
      const diff = stdout.subarray(packEnd + boundary.length);
      if (!isWholePack(pack))
        throw new GitError("Could not save a checkpoint: the sandbox's answer is damaged.");
      const files = parseDiff(diff, PATCH_LIMITS, diff.length === MAX_DIFF_BYTES);
      const saved = { head: objectId(commit), tree: objectId(tree) };
      await this.takeStock(saved.head, files, stderr);
      // Large files count as binary. Packing only saves room, so the checkpoint stands without it.
      if (files.some(({ binary }) => binary)) await packLooseObjects(this.sandbox).catch(() => {});
      Object.assign(this.chain, saved);
      return {
        commit,
        parent,
        pack,
        files: files.map(({ patch, truncated, ...change }) => change),
        patch: files.map((file) => file.patch).join(""),
        patchTruncated: files.some((file) => file.truncated),
      };
    });
  }

  /**
   * Makes `commit` the head, and its files the working tree's. `repository` holds both it and the present head.
   * Changes since the last checkpoint stay if none is in the way. With `base`, the agent's own HEAD moves there.
   */
  moveTo(repository: SessionRepository, commit: string, { base }: { base?: string } = {}): Promise<void> {
    return this.inTurn(async () => {
      const { head, borrowsObjects } = this.chain;
      const seed = await repository.seed({
        head: commit,
        base: base ?? null,
        borrowsBase: borrowsObjects,
        have: [head],
      });
      const { mirror } = repository;
      const [prepared, ignored] = await Promise.all([
        prepareTree(this.sandbox, { repository, mirror, commit, borrowsObjects }),
        ignoredFilesAt(Git.bare(repository.folder), commit),
      ]);
      // Without an index, git writes every file again, by the new attributes.
      const convert = `${writeAttributesScript(prepared.attributes)}
rm "$GIT_DIR/index"; git read-tree --reset -u ${commit}`;
      const script = `${RECEIVE_PACK}
git read-tree -m -u ${head} ${objectId(commit)} 2>/dev/null || git read-tree --reset -u ${commit}
${prepared.attributes === this.chain.setup.attributes ? "" : convert}
if [ -s "$GIT_DIR/leftovers" ]; then git ls-files -z -o --exclude-standard >"$GIT_DIR/leftovers"; fi
${base ? moveAgentHeadScript(base, seed.shallow) : ""}
git rev-parse ${commit}^{tree}`;
      const { stdout } = await runScript(this.sandbox, "update the working tree", script, {
        stdin: seed.pack,
      });
      const setup = await fillSubmodules(this.sandbox, mirror, commit, prepared);
      this.chain.notices.push(...setup.warnings.map((text) => ({ text })));
      Object.assign(this.chain, { head: commit, tree: objectId(stdout.toString().trim()), setup, ignored });
    });
  }

  /** Fits a set-up clone that nobody has worked in to a session, whose repository has its head. */
  async handOver(
    repository: SessionRepository,
    { head, base, branch }: Pick<CheckoutOptions, "head" | "base" | "branch">,
  ): Promise<void> {
    const { chain } = this;
    if ((await repository.missing([chain.head, base])).length > 0)
      throw new GitError("Could not use the clone: the mirror lacks its commit, or the new base.");
    await runScript(this.sandbox, "name the branch", renameBranchScript(branch));
    if (head === chain.head && base === chain.base) return;
    await this.moveTo(repository, head, { base });
    chain.base = base;
    // The new files may ignore less of what the set-up has left.
    await this.undoSetup();
  }

  /** After a set-up command: undoes its changes to tracked files, and keeps its new files out of checkpoints. */
  undoSetup(): Promise<void> {
    return this.inTurn(async () => {
      const { head, setup } = this.chain;
      await undoSetup(this.sandbox, head);
      for (const submodule of setup.submodules)
        await runScript(this.sandbox, "undo the set-up's changes", undoSubmoduleSetupScript(submodule, head));
    });
  }

  /** Drops every change since the last checkpoint. Ignored files and the set-up's stay. */
  reset(): Promise<void> {
    return this.inTurn(async () => {
      await runScript(this.sandbox, "restore the last checkpoint", resetScript(this.chain.head));
    });
  }

  /** After a scan that went through: notes what it could not save, and what it saved but a branch cannot take. */
  private async takeStock(commit: string, files: FileDiff[], stderr: Buffer): Promise<void> {
    const { chain } = this;
    const written = files.filter(({ status }) => status !== "deleted").map(({ path }) => path);
    const addsFilter = files.some(
      ({ path, patch }) => posix.basename(path) === ".gitattributes" && patch.includes("filter="),
    );
    chain.setup.usesOtherFilters ||= addsFilter;
    const filtered =
      chain.setup.usesOtherFilters && written.length > 0
        ? await filterNotices(this.sandbox, addsFilter ? chain.base : chain.head, commit)
        : [];
    const ignored = foldIgnored(chain.ignored, stderr.toString());
    const texts = [
      ...[...ignored].filter((path) => !chain.ignored.has(path)).map(ignoredNotice),
      ...filtered,
      ...submoduleNotices(chain.setup.submodules, written, stderr),
    ];
    chain.notices.push(...texts.map((text) => ({ text })));
    const problem = unsavedProblem(stderr);
    if (problem) chain.notices.push({ text: problem, unsaved: true });
    chain.setup.submodules = submodulesAfter(chain.setup.submodules, files);
    Object.assign(chain, { ignored, written: new Set(), needsFullScan: false });
  }

  private relative(path: string): string {
    const root = [this.sandbox.pathOf(WORKSPACE), WORKSPACE].find((folder) => path.startsWith(`${folder}/`));
    const inside = root ? path.slice(root.length + 1) : path;
    // A ".." may lead through a symlink, so it is kept, and causes a full scan.
    return inside.includes("..") ? inside : posix.normalize(inside);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.chain.idle.then(work);
    this.chain.idle = result.then(
      () => {},
      () => {},
    );
    return result;
  }
}
