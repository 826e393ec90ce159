import { chargeGrowth, chargeScan, chargeSteps, chargeString } from "../limits.ts";
import { search, searchBackwards } from "./text-search.ts";

const SPACE = /\p{White_Space}/u;

function keep(parts: string[], part: string): void {
  chargeGrowth(parts.length + 1, 1);
  chargeSteps(1);
  parts.push(part);
}

/** Splits at a separator that is not empty, at most `limit` times. */
export function splitAt(text: string, separator: string, limit: number, fromRight = false): string[] {
  chargeString(text.length);
  const parts: string[] = [];
  let rest = text;
  while (parts.length < limit) {
    const index = fromRight ? searchBackwards(rest, separator) : search(rest, separator);
    if (index < 0) break;
    const [before, after] = [rest.slice(0, index), rest.slice(index + separator.length)];
    keep(parts, fromRight ? after : before);
    rest = fromRight ? before : after;
  }
  parts.push(rest);
  return fromRight ? parts.reverse() : parts;
}

export function splitWords(text: string, limit: number, fromRight: boolean): string[] {
  chargeString(text.length);
  const words: string[] = [];
  const starts: number[] = [];
  for (const match of text.matchAll(/\P{White_Space}+/gu)) {
    if (!fromRight && words.length === limit) return [...words, text.slice(match.index)];
    keep(words, match[0]);
    starts.push(match.index);
  }
  if (words.length <= limit) return words;
  const last = words.length - limit - 1;
  return [text.slice(0, (starts[last] ?? 0) + (words[last]?.length ?? 0)), ...words.slice(last + 1)];
}

export function splitLines(text: string, keepEnds: boolean): string[] {
  chargeString(text.length);
  const lines: string[] = [];
  let start = 0;
  for (const match of text.matchAll(/\r\n?|\n/g)) {
    const end = match.index + match[0].length;
    keep(lines, text.slice(start, keepEnds ? end : match.index));
    start = end;
  }
  if (start < text.length) lines.push(text.slice(start));
  return lines;
}

/** Removes the code points of `cutset`, or white space, from the chosen ends. */
export function strip(
  text: string,
  cutset: string | undefined,
  ends: { left: boolean; right: boolean },
): string {
  chargeSteps((cutset?.length ?? 0) >> 1);
  const cut = cutset === undefined ? undefined : new Set(cutset);
  const isCut = (char: string): boolean => {
    chargeSteps(1);
    return cut ? cut.has(char) : SPACE.test(char);
  };
  const isPair = (index: number): boolean => (text.codePointAt(index) ?? 0) > 0xffff;
  let [start, end] = [0, text.length];
  while (ends.left && start < end) {
    const width = isPair(start) ? 2 : 1;
    if (!isCut(text.slice(start, start + width))) break;
    start += width;
  }
  while (ends.right && start < end) {
    const width = isPair(end - 2) ? 2 : 1;
    if (!isCut(text.slice(end - width, end))) break;
    end -= width;
  }
  chargeScan(end - start);
  return text.slice(start, end);
}
