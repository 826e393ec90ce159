import { type DecodedText, decodeText, forEachInSlices, runAtOnce, runInSlices } from "@rbs/text";
import { type Block, type MemoryDocument, type MemoryProblem, uniqueIdsInSteps } from "./document.ts";
import { comparableContent, normalizeContent, normalizeTags, storable } from "./entry.ts";
import { MEMORY_LIMITS } from "./limits.ts";
import { MemoryError } from "./memory-error.ts";
import { checkMemoryFile, isMemoryFile } from "./paths.ts";
import {
  CONFLICT_MARKER,
  HEADER,
  isBlank,
  LINE,
  LINES_AT_ONCE,
  type LineRole,
  lineRolesInSteps,
  TAGS,
  unescapeContent,
  withoutEnding,
} from "./syntax.ts";

/** A string is taken as UTF-8 text. Pass bytes where there are any: decoding may already have lost some. */
export type FileContent = Uint8Array | string;

interface Source {
  file: string;
  raw: string[];
  lines: string[];
  roles: LineRole[];
  markers: Set<number>;
  fault: DecodedText["fault"];
}

const DATE = /^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:(?:T|\s+)\d{1,2}:\d\d(?::\d\d)?(?:Z|\s?[AP]M\b)?)?/i;

export function checkFileSize(file: string, bytes: number): void {
  if (bytes > MEMORY_LIMITS.fileBytes)
    throw new MemoryError(
      `${file} has ${bytes} bytes, over the limit of ${MEMORY_LIMITS.fileBytes}. Split it.`,
    );
}

/** Smaller files are parsed in a few milliseconds. */
const LARGE_FILE_BYTES = 256 * 1024;
const parsedAhead = new WeakMap<Uint8Array, MemoryDocument>();

/** Accepts any bytes up to the size limit; `serializeMemoryFile` gives the same bytes back, or refuses. */
export function parseMemoryFile(file: string, content: FileContent): MemoryDocument {
  const known = typeof content === "string" ? undefined : parsedAhead.get(content);
  if (known?.file === file) return known;
  return runAtOnce(parseInSteps(file, content));
}

/** Parses the large files without holding the thread, so that `parseMemoryFile` has those same bytes ready. */
export async function parseAhead(files: Iterable<readonly [string, Uint8Array | null]>): Promise<void> {
  for (const [file, bytes] of files) {
    const isLarge = bytes && bytes.length > LARGE_FILE_BYTES && bytes.length <= MEMORY_LIMITS.fileBytes;
    if (!isLarge || !isMemoryFile(file)) continue;
    const document = await runInSlices(parseInSteps(file, bytes));
    // Each save compares its text with every entry's, which is slow only the first time.
    await forEachInSlices(document.blocks, ({ entry }) => comparableContent(entry));
    parsedAhead.set(bytes, document);
  }
}

function* parseInSteps(file: string, content: FileContent): Generator<void, MemoryDocument> {
  checkMemoryFile(file);
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  checkFileSize(file, bytes.length);
  const { encoding, bom, text, fault } = decodeText(bytes);
  yield;
  const raw: string[] = [];
  const lines: string[] = [];
  for (const [line] of text.matchAll(LINE)) {
    lines.push(storable(withoutEnding(line)));
    if (raw.push(line) % LINES_AT_ONCE === 0) yield;
  }
  const roles = yield* lineRolesInSteps(lines);
  yield;
  const source: Source = { file, raw, lines, roles, markers: yield* findMarkers(lines, roles), fault };

  const starts: number[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (at % LINES_AT_ONCE === 0) yield;
    if (roles[at] === "plain" && HEADER.test(lines[at] ?? "")) starts.push(at);
  }
  const firstHeader = starts[0] ?? lines.length;
  const proseStart = skipTitle(source, firstHeader);
  const hasProse = contentEnd(source, proseStart, firstHeader) > proseStart;
  if (hasProse) starts.unshift(proseStart);
  const written: Block[] = [];
  for (const [at, start] of starts.entries()) {
    written.push(parseBlock(source, start, starts[at + 1] ?? lines.length));
    yield;
  }
  const blocks = yield* uniqueIdsInSteps(written);
  yield;

  return {
    file,
    encoding,
    bom,
    lineEnding: /\r\n|\n|\r/.exec(text)?.[0] ?? "\n",
    preamble: raw.slice(0, starts[0]).join(""),
    blocks,
    problems: findProblems(source, blocks, starts),
  };
}

function* findMarkers(lines: readonly string[], roles: readonly LineRole[]): Generator<void, Set<number>> {
  const markers = new Set<number>();
  let inConflict = false;
  for (const [at, line] of lines.entries()) {
    if (at % LINES_AT_ONCE === 0) yield;
    if (roles[at] !== "plain" || !CONFLICT_MARKER.test(line)) continue;
    if (line.startsWith("<")) inConflict = true;
    // Outside a conflict, a row of "=" underlines a heading.
    if (inConflict || line.startsWith(">")) markers.add(at);
    if (line.startsWith(">")) inConflict = false;
  }
  return markers;
}

function skipBlanks({ lines }: Source, from: number, end: number): number {
  let at = from;
  while (at < end && isBlank(lines[at])) at++;
  return at;
}

function skipTitle(source: Source, end: number): number {
  const first = skipBlanks(source, 0, end);
  return first < end && /^ {0,3}#\s/.test(source.lines[first] ?? "")
    ? skipBlanks(source, first + 1, end)
    : first;
}

/** A conflict within one entry is part of its content. Markers around whole entries belong to none. */
function contentEnd({ lines, markers }: Source, start: number, end: number): number {
  let last = end;
  while (last > start && (isBlank(lines[last - 1]) || markers.has(last - 1))) last--;
  if (markers.size === 0) return last;
  let opened = false;
  for (let at = start; at < end; at++) {
    if (!markers.has(at)) continue;
    if (lines[at]?.startsWith("<")) opened = at < last;
    if (opened && lines[at]?.startsWith(">")) {
      last = Math.max(last, at + 1);
      opened = false;
    }
  }
  return last;
}

function parseBlock(source: Source, start: number, end: number): Block {
  const { file, raw, lines, roles } = source;
  const [, writtenId = null, afterId = ""] = HEADER.exec(lines[start] ?? "") ?? [];
  const afterHeader = writtenId === null ? start : start + 1;
  const first = skipBlanks(source, afterHeader, end);
  const tags = first < end ? TAGS.exec(lines[first] ?? "")?.[1] : undefined;
  const tagsStart = tags === undefined ? afterHeader : first;
  const tagsEnd = tags === undefined ? afterHeader : first + 1;
  const bodyEnd = contentEnd(source, tagsEnd, end);
  const bodyStart = skipBlanks(source, tagsEnd, bodyEnd);
  const date = DATE.exec(afterId.trim())?.[0] ?? null;
  const content = unescapeContent(lines.slice(bodyStart, bodyEnd), roles.slice(bodyStart, bodyEnd));
  const piece = (from: number, to: number): string => raw.slice(from, to).join("");
  return {
    entry: {
      id: writtenId ?? "",
      file,
      date,
      title: afterId.trim().slice(date?.length).trim() || null,
      tags: normalizeTags([tags ?? ""]),
      content: normalizeContent(content),
    },
    writtenId,
    hasUnclosedFence: roles.slice(start, end).includes("unclosed"),
    header: piece(start, tagsStart),
    tagsLine: piece(tagsStart, tagsEnd),
    gap: piece(tagsEnd, bodyStart),
    body: piece(bodyStart, bodyEnd),
    tail: piece(bodyEnd, end),
  };
}

function findProblems(source: Source, blocks: readonly Block[], starts: readonly number[]): MemoryProblem[] {
  const { file, lines, roles, markers, fault } = source;
  const problems: MemoryProblem[] = [];
  const report = (kind: MemoryProblem["kind"], at: number, message: string): void => {
    if (at >= 0) problems.push({ kind, file, line: at + 1, message });
  };
  [...markers].forEach((at, index) => {
    if (index === 0 || lines[at]?.startsWith("<"))
      report(
        "conflict-markers",
        at,
        "A merge conflict was left here. Both sides are kept until it is resolved.",
      );
  });
  blocks.forEach(({ writtenId, entry }, index) => {
    if (writtenId !== null && writtenId !== entry.id)
      report(
        "duplicate-id",
        starts[index] ?? 0,
        `${writtenId} is used above, so this entry goes by ${entry.id}.`,
      );
  });
  report(
    "unclosed-fence",
    roles.indexOf("unclosed"),
    "This code fence is never closed, so it is read as text.",
  );
  if (fault)
    report(
      "not-utf8",
      fault.line - 1,
      `${file} cannot be changed, because ${fault.cause}. They are shown as \uFFFD. Save the file as UTF-8.`,
    );
  return problems;
}
