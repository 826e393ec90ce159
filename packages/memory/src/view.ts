import { applyToDocuments, type Documents, type Outcome } from "./apply.ts";
import { entriesOf, hasOrHadId, type MemoryProblem } from "./document.ts";
import { findDuplicate, type MemoryEntry } from "./entry.ts";
import { MemoryError } from "./memory-error.ts";
import { filesTouchedBy, type MemoryOperation } from "./operations.ts";
import { type FileContent, parseMemoryFile } from "./parse.ts";
import { isMemoryFile, type MemorySubject, memoryFileFor, subjectOf, subjectsApplyingTo } from "./paths.ts";
import { type SearchHit, searchEntries } from "./search.ts";

export interface MemoryFileSummary {
  file: string;
  subject: MemorySubject;
  entryCount: number;
}

function subjectKey(subject: MemorySubject): string {
  return subject.kind === "general" ? subject.kind : `${subject.kind}:${subject.path.normalize("NFC")}`;
}

/** `flat` copies one element at a time, which shows in a read under a folder with thousands of entries. */
function joined(lists: MemoryEntry[][]): MemoryEntry[] {
  return ([] as MemoryEntry[]).concat(...lists);
}

/**
 * A repository's memory as agents see it: committed files, with pending operations on top.
 * A change costs as much as the files that it touches, and a look-up by path as much as what it finds.
 */
export class MemoryView {
  readonly #committed: Documents = new Map();
  readonly #current: Documents = new Map();
  readonly #unreadable = new Map<string, MemoryProblem>();
  readonly #filesBySubject = new Map<string, Set<string>>();
  #pending: MemoryOperation[] = [];
  #entries: readonly MemoryEntry[] | undefined;

  /** Files are keyed relative to `.rbs/memory`. Those that are not Markdown are ignored. */
  constructor(
    files: Iterable<readonly [string, FileContent]> = [],
    pending: readonly MemoryOperation[] = [],
  ) {
    this.update(files, pending);
  }

  /** Adds operations after those already pending. */
  apply(operations: readonly MemoryOperation[]): Outcome[] {
    const touched = filesTouchedBy(operations);
    for (const file of touched) this.#register(file);
    this.#entries = undefined;
    const outcomes = applyToDocuments(this.#current, operations);
    for (const operation of operations) this.#pending.push(operation);
    return outcomes;
  }

  /** For when the branch has moved: takes the files that changed (null: removed) and all that is still pending. */
  update(
    changedFiles: Iterable<readonly [string, FileContent | null]>,
    pending: readonly MemoryOperation[],
  ): Outcome[] {
    const stale = new Set(filesTouchedBy(this.#pending));
    for (const [file, content] of changedFiles) {
      if (!isMemoryFile(file)) continue;
      this.#setCommitted(file, content);
      stale.add(file);
    }
    for (const file of stale) {
      const document = this.#committed.get(file);
      if (document) this.#current.set(file, document);
      else this.#current.delete(file);
    }
    this.#pending = [];
    return this.apply(pending);
  }

  /** Ordered by file, then as written. */
  entries(): readonly MemoryEntry[] {
    this.#entries ??= [...this.#current.keys()].sort().flatMap((file) => this.entriesIn(file));
    return this.#entries;
  }

  entriesIn(file: string): MemoryEntry[] {
    const document = this.#current.get(file);
    return document ? entriesOf(document) : [];
  }

  /** In order of importance for `renderEntries`: the last written first. */
  general(): MemoryEntry[] {
    return this.#about({ kind: "general" });
  }

  /** The path's own entries, then each folder's above it; within each, the last written first. Never `general`'s. */
  applyingTo(path: string, kind: "file" | "folder" = "file"): MemoryEntry[] {
    return subjectsApplyingTo(path, kind).flatMap((subject) => this.#about(subject));
  }

  /** For several files at once, without repeats. Every file's own entries come before any folder's. */
  applyingToFiles(paths: readonly string[]): MemoryEntry[] {
    const all = paths.flatMap((path) => subjectsApplyingTo(path, "file"));
    const subjects = [...new Map(all.map((subject) => [subjectKey(subject), subject])).values()];
    subjects.sort((a, b) => Number(b.kind === "file") - Number(a.kind === "file"));
    return joined(subjects.map((subject) => this.#about(subject)));
  }

  /** The files that hold entries. */
  files(): MemoryFileSummary[] {
    return [...this.#current.keys()].sort().flatMap((file) => {
      const entryCount = this.#current.get(file)?.blocks.length;
      return entryCount ? [{ file, subject: subjectOf(file), entryCount }] : [];
    });
  }

  /** Takes `ID`, or `ID@FILE` where several files use that id. Otherwise throws, saying what to give instead. */
  get(reference: string): MemoryEntry {
    const [id = "", file] = reference.trim().split(/@(.*)/s);
    const documents = [...this.#current.values()].filter((it) => file === undefined || it.file === file);
    const found = documents.flatMap(({ blocks }) => {
      const block = blocks.find((it) => it.entry.id === id) ?? blocks.find((it) => hasOrHadId(it, id));
      return block ? [block.entry] : [];
    });
    const [first, second] = found;
    if (!first)
      throw new MemoryError(`No memory entry has the id "${reference}". Search for it to get its id.`);
    if (!second) return first;
    const choices = found.slice(0, 20).map((entry) => `${entry.id}@${entry.file}`);
    throw new MemoryError(`${found.length} files use the id ${id}. Give one of: ${choices.join(", ")}.`);
  }

  /** The file that a new entry goes to: one that people have made for the subject, such as `General.md`, if any. */
  fileFor(subject: MemorySubject): string {
    const standard = memoryFileFor(subject);
    const known = [...(this.#filesBySubject.get(subjectKey(subjectOf(standard))) ?? [])].sort();
    return [standard, ...known].find((file) => this.#current.has(file)) ?? standard;
  }

  /** The entry of that file that a save of this content would repeat. */
  findDuplicate(file: string, content: string): MemoryEntry | undefined {
    return findDuplicate(this.entriesIn(file), content);
  }

  search(query: string, limit?: number): SearchHit[] {
    return searchEntries(this.entries(), query, limit);
  }

  /** Of the committed files, to which their line numbers refer. */
  problems(): MemoryProblem[] {
    return [...this.#unreadable.values(), ...[...this.#committed.values()].flatMap((it) => it.problems)];
  }

  #about(subject: MemorySubject): MemoryEntry[] {
    const files = this.#filesBySubject.get(subjectKey(subject)) ?? [];
    return joined([...files].sort().map((file) => this.entriesIn(file).reverse()));
  }

  #register(file: string): void {
    const key = subjectKey(subjectOf(file));
    this.#filesBySubject.set(key, (this.#filesBySubject.get(key) ?? new Set<string>()).add(file));
  }

  #setCommitted(file: string, content: FileContent | null): void {
    this.#committed.delete(file);
    this.#unreadable.delete(file);
    if (content === null) return;
    try {
      this.#committed.set(file, parseMemoryFile(file, content));
      this.#register(file);
    } catch (error) {
      if (!(error instanceof MemoryError)) throw error;
      this.#unreadable.set(file, { kind: "unreadable", file, line: null, message: error.message });
    }
  }
}
