import { shellQuote } from "@rbs/sandbox";
import { z } from "zod";
import { defineTool, ToolError } from "./define-tool.ts";
import { ImageError, MAX_IMAGE_INPUT_BYTES, prepareImage, sniffImage } from "./image.ts";
import { inspectFile, requireRegularFile, type SandboxFile, wholeFile } from "./sandbox-file.ts";
import { runScript, shellText } from "./shell.ts";
import { encodingOf } from "./text-encoding.ts";
import { withoutLastWord } from "./truncate.ts";
import type { SandboxContext, ToolImage, ToolResult } from "./types.ts";

const MAX_PATHS = 100;
const MAX_IMAGES = 8;
const DEFAULT_LINES = 2000;
const MAX_LINE_CHARS = 5000;
/** For all files of one call. */
const MAX_TEXT_CHARS = 100_000;
const MAX_WIDE_FILE_BYTES = 32 * 1024 * 1024;
const WINDOW_BYTES = 1024 * 1024;
/** As far as git looks for a NUL. */
const BINARY_PROBE_BYTES = 8000;
/** Each takes a few of the sandbox's processes. */
const FILES_AT_ONCE = 6;

interface Range {
  offset: number;
  limit: number;
}

interface Lines {
  /** From the range's first line on. */
  lines: string[];
  total: number;
}

type Reading = { name: string; paths: string[] } & ({ error: string } | { image: ToolImage } | Lines);

function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** A large file stays in the sandbox; only the lines that are asked for leave it. */
async function linesOfLargeFile(
  file: SandboxFile,
  { offset, limit }: Range,
  context: SandboxContext,
): Promise<Lines> {
  const path = shellQuote(file.realPath);
  const script = `grep -ac '' ${path}; tail -n +${offset} ${path} | head -n ${limit} | cut -b 1-${MAX_LINE_CHARS * 4} | head -c ${WINDOW_BYTES}`;
  const [total, ...lines] = splitLines(
    (await runScript(script, WINDOW_BYTES + 100, context)).stdout.toString(),
  );
  return {
    lines: offset === 1 && lines[0] ? lines.with(0, lines[0].replace(/^\uFEFF/, "")) : lines,
    total: Number(total),
  };
}

async function readLines(file: SandboxFile, range: Range, context: SandboxContext): Promise<Lines> {
  const encoding = encodingOf(file.head, file.complete);
  if (!encoding.isWide && file.head.subarray(0, BINARY_PROBE_BYTES).includes(0))
    throw new ToolError(`${file.name} is a binary file. Inspect it with a command such as od.`);
  if (!file.complete && !encoding.isWide) return linesOfLargeFile(file, range, context);
  const bytes = await wholeFile(file, MAX_WIDE_FILE_BYTES, context);
  if (!bytes)
    throw new ToolError(`${file.name} is UTF-16 and larger than 32 MB. Convert it with iconv first.`);
  const lines = splitLines(encoding.display(bytes));
  return { lines: lines.slice(range.offset - 1, range.offset - 1 + range.limit), total: lines.length };
}

async function read(name: string, range: Range, context: SandboxContext): Promise<Reading> {
  try {
    const file = await inspectFile(name, context);
    requireRegularFile(file);
    const paths = file.repositoryPaths;
    // A text may begin like a GIF; a real image has a NUL near its start.
    if (sniffImage(file.head) && file.head.subarray(0, BINARY_PROBE_BYTES).includes(0)) {
      const bytes = await wholeFile(file, MAX_IMAGE_INPUT_BYTES, context);
      if (!bytes) throw new ToolError(`${name} is an image larger than 30 MB. Scale it down first.`);
      return { name, paths, image: await prepareImage(bytes) };
    }
    const text = await readLines(file, range, context);
    if (range.offset > Math.max(1, text.total))
      throw new ToolError(`${name} has only ${text.total} lines, so offset ${range.offset} is past its end.`);
    return { name, paths, ...text };
  } catch (error) {
    if (error instanceof ToolError || error instanceof ImageError)
      return { name, paths: [], error: error.message };
    throw error;
  }
}

function numberLines({ lines, total }: Lines, offset: number, maxChars: number): string {
  if (total === 0) return "(empty file)";
  const shown: string[] = [];
  let chars = 0;
  for (const line of lines) {
    const cut =
      line.length > MAX_LINE_CHARS
        ? `${withoutLastWord(line.slice(0, MAX_LINE_CHARS))} [line cut; a command such as cut -c shows the rest]`
        : line;
    const numbered = `${offset + shown.length}\t${cut}`;
    chars += numbered.length + 1;
    if (chars > maxChars) break;
    shown.push(numbered);
  }
  const next = offset + shown.length;
  if (next <= total) shown.push(`[The file has ${total} lines. Read on with offset ${next}.]`);
  return shown.join("\n");
}

function present(readings: Reading[], offset: number): ToolResult {
  const images: ToolImage[] = [];
  let charsLeft = MAX_TEXT_CHARS;
  const sections = readings.map((reading) => {
    let body: string;
    if ("error" in reading) body = reading.error;
    else if ("lines" in reading) body = numberLines(reading, offset, charsLeft);
    else if (images.length === MAX_IMAGES)
      body = `[Not shown: one call returns at most ${MAX_IMAGES} images.]`;
    else body = `[Image ${images.push(reading.image)}, ${reading.image.mediaType}]`;
    charsLeft -= body.length;
    return `==> ${reading.name} <==\n${body}`;
  });
  return {
    output: sections.join("\n\n"),
    readPaths: [...new Set(readings.flatMap(({ paths }) => paths))],
    ...(images.length > 0 && { images }),
    ...(readings.every((reading) => "error" in reading) && { isError: true }),
  };
}

export const readFiles = defineTool({
  name: "read_files",
  description: `Read one or more files, up to ${DEFAULT_LINES} lines of each unless limit says otherwise. Each line starts with its number and a tab, which are not part of the file. PNG, JPEG, GIF and WebP files come back as images.`,
  effect: "read",
  maxOutputChars: MAX_TEXT_CHARS * 1.5,
  input: z.object({
    paths: z.array(shellText).min(1).max(MAX_PATHS).describe("Relative to the repository."),
    offset: z.int().min(0).optional().describe("The first line to show, from 1."),
    limit: z.int().min(1).optional().describe("How many lines to show."),
  }),
  async run({ paths, offset, limit = DEFAULT_LINES }, context: SandboxContext) {
    const range = { offset: offset || 1, limit };
    const readings: Reading[] = [];
    for (let start = 0; start < paths.length; start += FILES_AT_ONCE)
      readings.push(
        ...(await Promise.all(
          paths.slice(start, start + FILES_AT_ONCE).map((path) => read(path, range, context)),
        )),
      );
    return present(readings, range.offset);
  },
});
