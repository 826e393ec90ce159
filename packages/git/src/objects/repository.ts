import { join } from "node:path";
import { isTreePath, objectId, pathspecs } from "../names.ts";
import { Git, nulFields } from "../run-git.ts";
import { type FoundString, findAdded, newConflictMarkers } from "./added-content.ts";
import { blameLine, type LineOrigin, type LinePlace } from "./blame-line.ts";
import { entriesAt, filesContaining, parseListing, type TreeFile } from "./browse.ts";
import type { Person, Trailer } from "./commit.ts";
import { DIFF_ARGUMENTS, type FileDiff, type PatchLimits, parseDiff } from "./diff.ts";
import { rememberedListing } from "./listings.ts";
import { hasContent, readBlobs, treeOf } from "./trees.ts";

export type { TreeFile };

export interface LogEntry {
  commit: string;
  parents: string[];
  author: Person;
  date: Date;
  subject: string;
  message: string;
  trailers: Trailer[];
}

export interface LogOptions {
  path?: string;
  /** Leaves out this commit and its ancestors. */
  since?: string;
  limit?: number;
}

export interface DiffOptions extends Partial<PatchLimits> {
  paths?: string[];
  exclude?: string[];
}

const PATCH_LIMITS: PatchLimits = { maxPatchBytes: 8 * 2 ** 20, maxFilePatchBytes: 512 * 1024 };
const MAX_DIFF_OUTPUT = 64 * 2 ** 20;
/** Up to this many paths are looked up one by one; for more, listing the tree is faster. */
const MAX_NAMED_PATHS = 100;
const LOG_FIELDS = ["%H", "%P", "%an", "%ae", "%at", "%s", "%B", "%(trailers:only,unfold)"];

/** What can be read from any bare repository of ours. */
export abstract class Repository {
  readonly objectsFolder: string;
  protected readonly git: Git;
  /** Our repositories only gain objects, so git is asked about each commit until it is there. */
  private readonly present = new Set<string>();

  protected constructor(readonly folder: string) {
    this.objectsFolder = join(folder, "objects");
    this.git = Git.bare(folder);
  }

  /** The same for a mirror and for the sessions that borrow from it. */
  protected get home(): string {
    return this.folder;
  }

  async has(commit: string): Promise<boolean> {
    return (await this.missing([commit])).length === 0;
  }

  async missing(commits: string[]): Promise<string[]> {
    const unknown = commits.filter((commit) => !this.present.has(commit));
    if (unknown.length === 0) return [];
    const input = `${unknown.map(objectId).join("\n")}\n`;
    const types = (await this.git.text(["cat-file", "--batch-check=%(objecttype)"], { input })).split("\n");
    for (const [index, commit] of unknown.entries()) if (types[index] === "commit") this.present.add(commit);
    return unknown.filter((commit) => !this.present.has(commit));
  }

  treeOf(commit: string): Promise<string> {
    return treeOf(this.git, commit);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (
      (await this.git.ask(["merge-base", "--is-ancestor", objectId(ancestor), objectId(commit)])) !== null
    );
  }

  /** Those of `commits` that are in the history of `head`. */
  async ancestorsAmong(commits: string[], head: string): Promise<string[]> {
    const missing = new Set(await this.missing(commits));
    const present = commits.filter((commit) => !missing.has(commit));
    if (present.length === 0) return [];
    const input = `${present.map(objectId).join("\n")}\n^${objectId(head)}\n`;
    const outside = new Set((await this.git.text(["rev-list", "--stdin"], { input })).split("\n"));
    return present.filter((commit) => !outside.has(commit));
  }

  mergeBase(a: string, b: string): Promise<string | null> {
    return this.git.ask(["merge-base", objectId(a), objectId(b)]);
  }

  async wouldConflict(a: string, b: string): Promise<boolean> {
    return (await this.git.ask(["merge-tree", "--write-tree", objectId(a), objectId(b)])) === null;
  }

  listFiles(commit: string, folder?: string): Promise<readonly TreeFile[]> {
    if (folder) return this.list(commit, [folder]);
    return rememberedListing(this.home, commit, () => this.list(commit, []));
  }

  entriesAt(commit: string, path: string): Promise<TreeFile[]> {
    return entriesAt(this.git, commit, path);
  }

  filesContaining(commit: string, text: string): Promise<string[]> {
    return filesContaining(this.git, commit, text);
  }

  /** Paths that are no file are left out. A symlink gives its target's name, and is never followed. */
  async readFiles(commit: string, paths: string[]): Promise<Map<string, Buffer>> {
    const wanted = new Set(paths.filter(isTreePath));
    if (wanted.size === 0) return new Map();
    const listed = await (wanted.size > MAX_NAMED_PATHS
      ? this.listFiles(commit)
      : this.list(commit, [...wanted]));
    const files = listed.filter((file) => wanted.has(file.path) && hasContent(file));
    const blobs = await readBlobs(
      this.git,
      files.map((file) => file.id),
    );
    return new Map(files.map((file, index) => [file.path, blobs[index] ?? Buffer.alloc(0)]));
  }

  async readFile(commit: string, path: string): Promise<Buffer | null> {
    return (await this.readFiles(commit, [path])).get(path) ?? null;
  }

  /** Newest first. */
  async log(commit: string, { path, since, limit }: LogOptions = {}): Promise<LogEntry[]> {
    const range = since ? `${objectId(since)}..${objectId(commit)}` : objectId(commit);
    const format = `--format=${LOG_FIELDS.join("%x00")}`;
    const args = [
      "log",
      "-z",
      format,
      `--max-count=${limit ?? -1}`,
      range,
      "--",
      ...pathspecs(path ? [path] : []),
    ];
    const fields = nulFields(await this.git.bytes(args));
    return Array.from({ length: fields.length / LOG_FIELDS.length }, (_, index) => {
      const [
        id = "",
        parents = "",
        name = "",
        email = "",
        seconds,
        subject = "",
        message = "",
        trailers = "",
      ] = fields.slice(index * LOG_FIELDS.length, (index + 1) * LOG_FIELDS.length);
      return {
        commit: id,
        parents: parents.split(" ").filter(Boolean),
        author: { name, email },
        date: new Date(Number(seconds) * 1000),
        subject,
        message: message.trimEnd(),
        trailers: [...trailers.matchAll(/^([^:\n]+): ?(.*)$/gm)].map(([, key = "", value = ""]) => [
          key,
          value,
        ]),
      };
    });
  }

  blameLine(place: LinePlace): Promise<LineOrigin> {
    return blameLine(this.git, place);
  }

  async renames(from: string, to: string): Promise<{ from: string; to: string }[]> {
    const args = [
      "diff-tree",
      "-r",
      "-z",
      "-M",
      "--name-status",
      "--diff-filter=R",
      objectId(from),
      objectId(to),
    ];
    const fields = nulFields(await this.git.bytes(args));
    return Array.from({ length: fields.length / 3 }, (_, index) => ({
      from: fields[index * 3 + 1] ?? "",
      to: fields[index * 3 + 2] ?? "",
    }));
  }

  async diff(from: string, to: string, options: DiffOptions = {}): Promise<FileDiff[]> {
    const args = [
      ...DIFF_ARGUMENTS,
      objectId(from),
      objectId(to),
      "--",
      ...pathspecs(options.paths, options.exclude),
    ];
    const output = await this.git.bytes(args, { maxBytes: MAX_DIFF_OUTPUT });
    const limits = {
      maxPatchBytes: options.maxPatchBytes ?? PATCH_LIMITS.maxPatchBytes,
      maxFilePatchBytes: options.maxFilePatchBytes ?? PATCH_LIMITS.maxFilePatchBytes,
    };
    return parseDiff(output, limits, output.length === MAX_DIFF_OUTPUT);
  }

  /** As the whole diff shows that path, in which a renamed file is neither new nor deleted. */
  async diffOfPath(from: string, to: string, path: string, options: DiffOptions = {}): Promise<FileDiff[]> {
    const alone = await this.diff(from, to, { ...options, paths: [path] });
    if (!alone.some((file) => file.path === path && !(file.before && file.after))) return alone;
    const rename = (await this.renames(from, to)).find((each) => each.from === path || each.to === path);
    return rename ? this.diff(from, to, { ...options, paths: [rename.from, rename.to] }) : alone;
  }

  /** The whole change, binary files included, for `git apply`. */
  patch(from: string, to: string, options: Pick<DiffOptions, "paths" | "exclude"> = {}): Promise<Buffer> {
    const specs = pathspecs(options.paths, options.exclude);
    const args = ["diff-tree", "-r", "-M", "-p", "--binary", "--full-index"];
    return this.git.bytes([...args, objectId(from), objectId(to), "--", ...specs]);
  }

  findAdded(from: string, to: string, strings: string[]): Promise<FoundString[]> {
    return findAdded(this.git, from, to, strings);
  }

  newConflictMarkers(from: string, to: string): Promise<string[]> {
    return newConflictMarkers(this.git, from, to);
  }

  private async list(commit: string, paths: string[]): Promise<TreeFile[]> {
    const output = await this.git.bytes([
      "ls-tree",
      "-r",
      "-z",
      "-l",
      objectId(commit),
      "--",
      ...pathspecs(paths),
    ]);
    return parseListing(output);
  }
}
