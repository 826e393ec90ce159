import { createHash } from "node:crypto";
import { readdir, readFile, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { GitError, RemoteError, UnknownRevisionError } from "../errors.ts";
import { ensureBareRepository, replaceFile } from "../folders.ts";
import { isObjectId, refNameProblem } from "../names.ts";
import { writeCommit } from "../objects/commit.ts";
import { commitFiles, type FileCommit } from "../objects/commit-files.ts";
import { type Packed, writePack } from "../objects/packs.ts";
import { Repository } from "../objects/repository.ts";
import type { GitResult } from "../run-git.ts";
import { listUntracked, type Untracked } from "../working-tree/untracked.ts";
import { type Credentials, cleanAddress, isLocal, type Remote } from "./address.ts";
import { isAllowedAddress, notAllowed } from "./allowed-address.ts";
import { branchTip } from "./branch-tip.ts";
import { inFetchTurn } from "./fetch-turns.ts";
import { inspectRemote, type RemoteInfo } from "./inspect.ts";
import { fastForward, hasUnpushedCommits, snapshotWorkingTree } from "./local-checkout.ts";
import { fetchAsPackedRefs, ignoresCase } from "./packed-refs.ts";
import { fetchPromisedObjects } from "./partial-clone.ts";
import type { PushResult } from "./push-result.ts";
import {
  pushCommit,
  remoteError,
  SILENCE_MS,
  TRANSFER_TIMEOUT_MS,
  transportOptions,
  uploadPackArguments,
} from "./transport.ts";

export interface MirrorOptions extends Pick<Remote, "signal" | "silenceMs" | "refusesRedirects"> {
  /** Hears what each finished fetch has found. */
  onFetched?: (info: RemoteInfo) => Promise<void>;
  /** The login that is meant for an address. Asked before each transfer, since tokens expire. */
  credentials?: (address: string) => Promise<Credentials | undefined>;
  /** The addresses that the repository's files may name, for submodules and Git LFS. Without it, none. */
  allowedAddresses?: () => Promise<readonly string[]>;
}

export interface Revision {
  commit: string;
  kind: "branch" | "tag" | "ref" | "commit";
  branch: string | null;
}

interface FetchRecord {
  startedAt: number;
  /** How long the remote took to list its branches. */
  answerMs?: number;
  info: RemoteInfo;
}

const FETCH_FILE = "last-fetch.json";
/** The last base and its start commit, since sessions mostly start from one base. */
const START_FILE = "last-start";
const MAX_PACKS = 50;
const PATIENCE_MS = 5000;
const NO_SUCH_REVISION = /couldn't find remote ref|not our ref|unadvertised object|no such remote ref/i;

/** This machine's copy of a repository's history. It never loses an object, as sandboxes borrow them. */
export class Mirror extends Repository {
  private constructor(
    folder: string,
    readonly url: string,
    private readonly options: MirrorOptions,
  ) {
    super(folder);
  }

  /** Makes no transfer: a new mirror is empty until `fetch`. */
  static async open(dataFolder: string, address: string, options: MirrorOptions = {}): Promise<Mirror> {
    const url = cleanAddress(address);
    const folder = resolve(dataFolder, `${createHash("sha256").update(url).digest("hex").slice(0, 24)}.git`);
    await ensureBareRepository(folder);
    return new Mirror(folder, url, options);
  }

  /** Throws unless an admin lets this repository's files name that address. */
  async requireAllowed(address: string): Promise<void> {
    if (!isAllowedAddress((await this.options.allowedAddresses?.()) ?? [], address))
      throw notAllowed(address);
  }

  /** The mirror of a submodule, whose own files may name what this one's may. */
  openSubmodule(address: string): Promise<Mirror> {
    return Mirror.open(dirname(this.folder), address, { ...this.options, refusesRedirects: true });
  }

  /**
   * Callers that wait together share one transfer, so long as it began after they asked.
   * With `headOnly`, nothing is transferred while the default branch stands where it stood.
   */
  async fetch({ askedAt = Date.now(), headOnly = false } = {}): Promise<RemoteInfo> {
    return this.inTurn(async (onProgress) => {
      const startedAt = Date.now();
      const last = await this.lastFetch();
      if (last && last.startedAt > askedAt && last.startedAt <= startedAt) return last.info;
      const remote = { ...(await this.remote()), onProgress };
      const info = await inspectRemote(remote);
      if (headOnly && isDeepStrictEqual(info, last?.info)) return info;
      const answerMs = Date.now() - startedAt;
      onProgress();
      const spaces = info.kind === "checkout" ? ["heads", "tags", "remotes"] : ["heads", "tags"];
      const refspecs = spaces.map((space) => `+refs/${space}/*:refs/${space}/*`);
      const head = info.detached ? ["+HEAD:refs/rbs/detached"] : [];
      const source = { ...remote, url: info.url };
      const result = ignoresCase(this.folder)
        ? await fetchAsPackedRefs({ git: this.git, folder: this.folder, remote: source }, spaces, (ids) =>
            this.transfer(source, [...ids, ...head]),
          )
        : await this.transfer(source, [...refspecs, ...head]);
      if (result.exitCode !== 0) throw remoteError(remote, result);
      // The remote may have moved between the two requests.
      const fetched = await this.lookUp(
        info.detached ? "refs/rbs/detached" : `refs/heads/${info.defaultBranch}`,
      );
      info.head = fetched?.commit ?? info.head;
      await replaceFile(
        join(this.folder, FETCH_FILE),
        JSON.stringify({ startedAt, answerMs, info } satisfies FetchRecord),
      );
      await this.options.onFetched?.(info);
      await this.joinPacksIfMany(onProgress);
      return info;
    });
  }

  async defaultBranch(): Promise<string> {
    return (await this.info()).defaultBranch;
  }

  async branches(): Promise<{ name: string; commit: string }[]> {
    const format = "--format=%(objectname) %(refname:lstrip=2)";
    const lines = await this.git.text(["for-each-ref", "--sort=-committerdate", format, "refs/heads/"]);
    return lines
      .split("\n")
      .filter(Boolean)
      .map((line) => ({ name: line.slice(41), commit: line.slice(0, 40) }));
  }

  /** Branches and tags are as of the last `fetch`. Other refs and unknown commits are fetched now. */
  async resolve(name = "HEAD"): Promise<Revision> {
    const { head, defaultBranch, detached } = await this.info();
    if (name === "HEAD")
      return detached
        ? { commit: head, kind: "commit", branch: null }
        : { commit: head, kind: "branch", branch: defaultBranch };
    if (!refNameProblem(name)) {
      const isOtherRef = /^refs\/(?!heads\/|tags\/|remotes\/)/.test(name);
      if (isOtherRef) await this.fetchOne(name, name);
      const found = await this.lookUp(name);
      if (found) return found;
      const id = name.toLowerCase();
      if (isObjectId(id) && (await this.fetchOne(id, `refs/rbs/commits/${id}`)) && (await this.has(id)))
        return { commit: id, kind: "commit", branch: null };
    }
    throw new UnknownRevisionError(
      `${this.url} has no branch, tag or commit named ${JSON.stringify(name)}. Its default branch is ${defaultBranch}.`,
    );
  }

  /** Asks the remote, and fetches nothing. Null when it has no such branch. A request asks `promptly`. */
  async remoteTip(branch: string, { promptly = false } = {}): Promise<string | null> {
    return branchTip(await this.remote(), branch, promptly ? await this.patienceMs() : undefined);
  }

  /** Null when the changes change nothing. */
  commitFiles(request: FileCommit): Promise<string | null> {
    return commitFiles(this.git, request);
  }

  async push(commit: string, branch: string): Promise<PushResult> {
    return pushCommit(this.git, await this.remote(), commit, branch);
  }

  async fastForwardCheckout(commit: string, branch: string): Promise<PushResult> {
    const { kind, url } = await this.info();
    if (kind !== "checkout") throw new GitError(`${url} is not a checkout on this machine.`);
    return fastForward(url, this.git, commit, branch);
  }

  /** True for a checkout on this machine whose owner has commits, outside `ignored`, still to push. */
  async hasUnpushedCommits(ignored: string): Promise<boolean> {
    const { kind, url } = await this.info();
    return kind === "checkout" && (await hasUnpushedCommits(url, ignored));
  }

  /** The parentless commit of `base`'s tree. The same tree always gives the same commit. */
  async startCommit(base: string): Promise<string> {
    // A fixed author too: renaming the product's must not change stored ids.
    const details = { message: "Start", author: { name: "rbs", email: "rbs@localhost" }, date: new Date(0) };
    const file = join(this.folder, START_FILE);
    const [lastBase, lastStart] = (await readFile(file, "utf8").catch(() => "")).split(" ");
    if (lastBase === base && lastStart) return lastStart;
    const start = await writeCommit(this.git, await this.treeOf(base), [], details);
    await replaceFile(file, `${base} ${start}`);
    return start;
  }

  /** Thin against `previous` if this mirror has it; whoever rebuilds must then add that one first. */
  async startPack(start: string, previous?: string | null): Promise<Packed & { thinAgainst: string | null }> {
    const thinAgainst = previous && previous !== start && (await this.has(previous)) ? previous : null;
    const pack = await writePack(this.git, { want: [start], have: thinAgainst ? [thinAgainst] : [] });
    return { commit: start, pack, thinAgainst };
  }

  /**
   * A local checkout's files as they are now, as a child of `start`. Null if they equal it, or there is no checkout.
   * `untracked` is for a caller that lists those files anyway.
   */
  async snapshotWorkingTree(start: string, untracked?: Promise<Untracked>): Promise<Packed | null> {
    const { kind, url } = await this.info();
    if (kind !== "checkout") return null;
    return snapshotWorkingTree(url, this.objectsFolder, start, () => untracked ?? listUntracked(url));
  }

  async remote(): Promise<Remote> {
    const { url } = this;
    const { signal, silenceMs, refusesRedirects } = this.options;
    const credentials = isLocal(url) ? undefined : await this.options.credentials?.(url);
    return { url, credentials, signal, silenceMs, refusesRedirects };
  }

  /** Nobody waits out a silent remote. One that is known to be slow gets longer. */
  private async patienceMs(): Promise<number> {
    const usualMs = isLocal(this.url) ? SILENCE_MS : ((await this.lastFetch())?.answerMs ?? 0);
    return Math.min(PATIENCE_MS + 3 * usualMs, SILENCE_MS);
  }

  private async inTurn<Result>(fetch: (onProgress: () => void) => Promise<Result>): Promise<Result> {
    const silenceMs = await this.patienceMs();
    const error = (): Error =>
      new RemoteError(
        "unreachable",
        `Could not reach ${this.url}: it has sent nothing for ${Math.round(silenceMs / 1000)} seconds. Try again shortly.`,
      );
    return inFetchTurn(this.folder, { silenceMs, error }, fetch);
  }

  private async lastFetch(): Promise<FetchRecord | null> {
    const stored = await readFile(join(this.folder, FETCH_FILE), "utf8").catch(() => null);
    return stored ? (JSON.parse(stored) as FetchRecord) : null;
  }

  private async info(): Promise<RemoteInfo> {
    return (await this.lastFetch())?.info ?? this.fetch();
  }

  /** Exact names only, a branch before a tag: git's own lookup would also read `main~2`, or prefer the tag. */
  private async lookUp(name: string): Promise<Revision | null> {
    const refs = ["heads", "tags", "remotes"].map((space) => `refs/${space}/${name}`);
    if (name.startsWith("refs/")) refs.unshift(name);
    if (/^[0-9a-f]{4,40}$/i.test(name)) refs.push(name);
    const input = refs.map((ref) => `${ref}^{commit}\n`).join("");
    const answers = (await this.git.text(["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
    const index = answers.findIndex(isObjectId);
    const [ref, commit] = [refs[index], answers[index]];
    if (!ref || !commit) return null;
    if (ref.startsWith("refs/heads/"))
      return { commit, kind: "branch", branch: ref.slice("refs/heads/".length) };
    const kind = ref.startsWith("refs/tags/") ? "tag" : ref.startsWith("refs/") ? "ref" : "commit";
    return { commit, kind, branch: null };
  }

  private async fetchOne(source: string, ref: string): Promise<boolean> {
    const remote = { ...(await this.remote()), url: (await this.info()).url };
    const result = await this.inTurn((onProgress) =>
      this.transfer({ ...remote, onProgress }, [`+${source}:${ref}`]),
    );
    if (result.exitCode !== 0 && !NO_SUCH_REVISION.test(result.stderr)) throw remoteError(remote, result);
    return result.exitCode === 0;
  }

  private async transfer(remote: Remote, refspecs: string[]): Promise<GitResult> {
    const flags = [
      "--progress",
      "--prune",
      "--no-tags",
      "--update-shallow",
      "--no-write-fetch-head",
      "--no-recurse-submodules",
    ];
    const argsFor = (borrowed?: string): string[] => [
      "fetch",
      "--stdin",
      ...flags,
      ...uploadPackArguments(remote.url, borrowed),
      "--",
      remote.url,
    ];
    const options = { ...transportOptions(remote, TRANSFER_TIMEOUT_MS), input: `${refspecs.join("\n")}\n` };
    let args = argsFor();
    let result = await this.git.try(args, options);
    if (result.exitCode !== 0 && (await fetchPromisedObjects(this.git, remote))) {
      args = argsFor(this.objectsFolder);
      result = await this.git.try(args, options);
    }
    if (result.exitCode === 0 || !/\.lock|cannot lock ref/.test(result.stderr)) return result;
    // It is our turn, so git's own lock files are those of a fetch that was killed or overtaken.
    for (const path of await readdir(this.folder, { recursive: true }))
      if (path.endsWith(".lock")) await rm(join(this.folder, path), { force: true });
    return this.git.try(args, options);
  }

  private async joinPacksIfMany(onProgress: () => void): Promise<void> {
    const packs = (await readdir(join(this.objectsFolder, "pack"))).filter((name) => name.endsWith(".pack"));
    if (packs.length <= MAX_PACKS) return;
    const busy = setInterval(onProgress, 1000);
    await this.git
      .bytes(["repack", "-q", "-a", "-d", "--keep-unreachable"])
      .finally(() => clearInterval(busy));
  }
}
