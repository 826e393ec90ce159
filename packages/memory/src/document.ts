import { encodeText, joinInSteps, runAtOnce, type TextFormat } from "@rbs/text";
import { type MemoryEntry, shortHash } from "./entry.ts";
import { MemoryError } from "./memory-error.ts";

/** Something for a person to look at. It never stops the other entries from being read. */
export interface MemoryProblem {
  kind: "conflict-markers" | "duplicate-id" | "unclosed-fence" | "not-utf8" | "unreadable";
  file: string;
  line: number | null;
  message: string;
}

/** An entry and its source. The five pieces, from `header` to `tail`, are its exact text in order. */
export interface Block {
  readonly entry: MemoryEntry;
  /** The id in the header; null for prose that has none. */
  readonly writtenId: string | null;
  readonly hasUnclosedFence: boolean;
  readonly header: string;
  readonly tagsLine: string;
  readonly gap: string;
  readonly body: string;
  /** Blank lines, and conflict markers that lie between entries. */
  readonly tail: string;
}

export interface MemoryDocument extends Readonly<TextFormat> {
  readonly file: string;
  readonly lineEnding: string;
  /** The file's title and the blank lines around it. */
  readonly preamble: string;
  readonly blocks: readonly Block[];
  /** As found when the file was parsed. */
  readonly problems: readonly MemoryProblem[];
}

export function entriesOf(document: MemoryDocument): MemoryEntry[] {
  return document.blocks.map((block) => block.entry);
}

export function blockText(block: Block, lineEnding: string): string {
  return joinPieces([block.header, block.tagsLine, block.gap, block.body, block.tail], lineEnding);
}

export function serializeMemoryFile(document: MemoryDocument): Buffer {
  return runAtOnce(serializeInSteps(document));
}

/** Refuses a file with bytes that could not be read, since writing it would destroy them. */
export function* serializeInSteps(document: MemoryDocument): Generator<void, Buffer> {
  const unread = document.problems.find(({ kind }) => kind === "not-utf8");
  if (unread) throw new MemoryError(unread.message);
  const { preamble, blocks, lineEnding, encoding } = document;
  const parts = [encodeText("", document)];
  let previous = preamble;
  for (const block of blocks) {
    const text = blockText(block, lineEnding);
    if (text === "") continue;
    const ended = previous === "" || endsLine(previous) ? previous : previous + lineEnding;
    parts.push(encodeText(ended, { encoding, bom: false }));
    previous = text;
    yield;
  }
  parts.push(encodeText(previous, { encoding, bom: false }));
  return yield* joinInSteps(parts);
}

/** A last line with no ending gains one only when something is put after it. */
export function joinPieces(pieces: readonly string[], lineEnding: string): string {
  const present = pieces.filter(Boolean);
  return present
    .map((piece, at) => (at === present.length - 1 || endsLine(piece) ? piece : piece + lineEnding))
    .join("");
}

export function endsLine(text: string): boolean {
  return text.endsWith("\n") || text.endsWith("\r");
}

/** A file has at most one stretch of prose, so its id can outlast changes to its text. */
function baseId({ writtenId, entry }: Block): string {
  return writtenId ?? `m-${shortHash(entry.file, 8)}`;
}

/** The id of a repeat comes from its content, so it does not depend on the entries around it. */
function repeatId(block: Block): string {
  return `${baseId(block)}-${shortHash(block.entry.content, 6)}`;
}

/** Whether the block has this id, or had it before an entry with the same written id came or went. */
export function hasOrHadId(block: Block, id: string): boolean {
  const base = baseId(block);
  return block.entry.id === id || base === id || (id.startsWith(base) && id.startsWith(repeatId(block)));
}

/** The first entry with a written id keeps it; repeats and prose get derived ones. */
export function withUniqueIds(blocks: readonly Block[]): Block[] {
  return runAtOnce(uniqueIdsInSteps(blocks));
}

export function* uniqueIdsInSteps(blocks: readonly Block[]): Generator<void, Block[]> {
  const taken = new Set(blocks.map((block) => block.writtenId));
  const claimed = new Set<string>();
  const copies = new Map<string, number>();
  const unique: Block[] = [];
  for (const block of blocks) {
    yield;
    let id = baseId(block);
    if (block.writtenId === null ? taken.has(id) : claimed.has(id)) {
      const repeat = repeatId(block);
      do {
        const copy = (copies.get(repeat) ?? 0) + 1;
        copies.set(repeat, copy);
        id = copy === 1 ? repeat : `${repeat}-${copy}`;
      } while (taken.has(id));
    }
    taken.add(id);
    claimed.add(id);
    unique.push(id === block.entry.id ? block : { ...block, entry: { ...block.entry, id } });
  }
  return unique;
}
