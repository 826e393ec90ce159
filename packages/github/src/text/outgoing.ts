import { closesFence, linesOf, openedFence } from "./fences.ts";

/** GitHub refuses 65,536 characters in a comment, and counts a check's summary in bytes. The rest is for our frame. */
export const MAX_TEXT_BYTES = 55_000;

const BREAK = "\u200b";
const CUT_NOTE = "*Cut here: the rest is in the transcript.*";
const CLOSING_KEYWORD =
  /\b(clos|fix|resolv)(?=(?:e|es|ed)?:?\s{1,9}(?:[\w.-]{1,99}\/[\w.-]{1,99})?(?:#\d|https?:))/gi;

/**
 * Makes a model's Markdown safe to post: it pings nobody, calls no bot, closes no issue, loads no image, hides
 * nothing and fits the limit. Code keeps its exact text wherever GitHub is sure to take it for code.
 */
export function defuse(markdown: string, maxBytes = MAX_TEXT_BYTES): string {
  const lines: string[] = [];
  let fence: string | null = null;
  let room = maxBytes;
  let spanMayBeOpen = false;
  for (const line of linesOf(markdown.slice(0, maxBytes + 1))) {
    let safe = line;
    const before: string | null = fence;
    if (fence) {
      if (closesFence(line, fence)) [safe, fence] = [fence, null];
    } else {
      const run = /^ {0,3}[`~]/.test(line) ? openedFence(line) : null;
      if (run) [fence, spanMayBeOpen] = [run, false];
      else spanMayBeOpen = line.trim() !== "" && (spanMayBeOpen || !hasOnlyPlainSpans(line));
      // Moved to the margin, a fence is a fence whatever surrounds it.
      safe = run ? line.trimStart() : defuseLine(line, spanMayBeOpen);
    }
    const bytes = Buffer.byteLength(safe) + 1;
    if (bytes > room) {
      const kept = before || !fence ? cutToBytes(before ? safe : defuseLine(line, true), room) : "";
      return [...lines, kept, ...(before ? [before] : []), "", CUT_NOTE].join("\n");
    }
    room -= bytes;
    lines.push(safe);
  }
  return [...lines, ...(fence ? [fence] : [])].join("\n");
}

/** For a title or a name inside our own sentence. */
export function defuseInline(text: string, maxLength = 200): string {
  const line = [
    ...text
      .slice(0, 4 * maxLength)
      .replace(/\s+/g, " ")
      .trim(),
  ]
    .slice(0, maxLength)
    .join("");
  return defuseLine(line, true).replaceAll("`", "'");
}

/** A pull request's title is not Markdown. */
export function defuseTitle(text: string): string {
  return defuseWords([...text.replace(/\s+/g, " ").trim()].slice(0, 120).join(""));
}

function hasOnlyPlainSpans(line: string): boolean {
  if (!line.includes("`")) return true;
  return !/``|\\`|\||\]\(|\]:|:\/\/|www\./.test(line) && line.split("`").length % 2 === 1;
}

function defuseLine(line: string, evenInCode: boolean): string {
  const parts = evenInCode ? [line] : line.split("`");
  return parts
    .map((part, index) => (index % 2 === 1 ? part : defuseProse(part)))
    .join("`")
    .replace(/^(\s*)\//, `$1${BREAK}/`);
}

function defuseProse(text: string): string {
  return defuseWords(text)
    .replace(/<(?=[a-z/!?])/gi, "&lt;")
    .replaceAll("![", `!${BREAK}[`);
}

function defuseWords(text: string): string {
  return text.replace(/@|&(?:#0*64|#x0*40|commat);/gi, `@${BREAK}`).replace(CLOSING_KEYWORD, `$1${BREAK}`);
}

function cutToBytes(text: string, bytes: number): string {
  return Buffer.from(text)
    .toString("utf8", 0, bytes)
    .replace(/\ufffd$/, "");
}
