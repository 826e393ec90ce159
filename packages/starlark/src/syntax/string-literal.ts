import { Bytes } from "../values/sequences.ts";
import type { Source } from "./source.ts";

const SIMPLE_ESCAPES = new Map(
  Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\n": "" }),
);
const NUMERIC_ESCAPE = /[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;

/** Reads the string or bytes literal that starts at `at` with `prefix` (`r`, `b`, both or neither). */
export function scanString(
  source: Source,
  at: number,
  prefix: string,
): { value: string | Bytes; end: number } {
  const { text } = source;
  const isBytes = prefix.includes("b");
  const encode = (part: string): string => (isBytes ? Bytes.encode(part).data : part);
  const mark = text.charAt(at + prefix.length);
  const quote = text.startsWith(mark.repeat(3), at + prefix.length) ? mark.repeat(3) : mark;
  let offset = at + prefix.length + quote.length;
  let runStart = offset;
  let value = "";

  function readEscape(): string {
    const letter = text.charAt(offset + 1);
    const simple = `\\'"`.includes(letter) ? letter : SIMPLE_ESCAPES.get(letter);
    if (simple !== undefined) {
      offset += 2;
      return simple;
    }
    NUMERIC_ESCAPE.lastIndex = offset + 1;
    const digits = NUMERIC_ESCAPE.exec(text)?.[0];
    if (!digits)
      throw source.error(
        offset,
        `invalid escape sequence \\${letter}: write \\\\${letter}, or use a raw string r"..."`,
      );
    const code = /\d/.test(letter) ? Number.parseInt(digits, 8) : Number.parseInt(digits.slice(1), 16);
    const isUnicode = letter === "u" || letter === "U";
    if (isUnicode && (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)))
      throw source.error(offset, `invalid Unicode code point \\${digits}`);
    if (!isUnicode && code > (isBytes ? 255 : 127))
      throw source.error(offset, `escape \\${digits} is out of range: use \\u for non-ASCII text`);
    offset += digits.length + 1;
    return isUnicode ? encode(String.fromCodePoint(code)) : String.fromCharCode(code);
  }

  while (text[offset] !== mark || !text.startsWith(quote, offset)) {
    const char = text[offset];
    if (char === undefined || (char === "\n" && quote === mark))
      throw source.error(at, `syntax error: this string has no closing ${quote}`);
    if (char !== "\\") offset++;
    else if (prefix.includes("r")) offset += 2;
    else {
      value += encode(text.slice(runStart, offset)) + readEscape();
      runStart = offset;
    }
  }
  value += encode(text.slice(runStart, offset));
  return { value: isBytes ? new Bytes(value) : value, end: offset + quote.length };
}
