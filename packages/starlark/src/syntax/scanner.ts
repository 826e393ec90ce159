import { shorten } from "../errors.ts";
import { grouped, MAX_INT_BITS } from "../limits.ts";
import type { Value } from "../values/value.ts";
import type { Source } from "./source.ts";
import { scanString } from "./string-literal.ts";

export interface Token {
  /** "name", "literal", "newline", "indent", "outdent", "end", or the keyword or punctuation itself. */
  kind: string;
  at: number;
  /** A name's text, or a literal's value. */
  value: Value;
}

const KEYWORDS = new Set(
  "and break continue def elif else for if in lambda load not or pass return".split(" "),
);
const RESERVED = new Set(
  "as assert async await class del except finally from global import is nonlocal raise try while with yield".split(
    " ",
  ),
);
const ADVICE = new Map([
  ["while", "loop with for over a range"],
  ["import", "use load"],
  ["from", "use load"],
  ["is", "use =="],
  ["raise", "use fail()"],
  ["del", "use pop()"],
]);

const NAME = /[\p{L}_][\p{L}\p{Nd}_]*/uy;
const STRING_START = /(?:rb?|br?)?["']/y;
const NUMBER = /0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y;
const PUNCTUATION = /\*\*|(?:\/\/|<<|>>|[-+*/%&|^<>=])=?|!=|[~.,;:()[\]{}]/y;
const TAB_WIDTH = 8;

/** Turns source into tokens on demand, so that the first fault in a file is the one reported. */
export class Scanner {
  private offset = 0;
  private atLineStart = true;
  private lineHasTokens = false;
  private readonly indents = [0];
  private pendingOutdents = 0;
  private readonly openBrackets: number[] = [];

  constructor(private readonly source: Source) {}

  next(): Token {
    if (this.atLineStart) {
      this.atLineStart = false;
      if (this.readIndentation()) return this.token("indent");
    }
    if (this.pendingOutdents > 0) {
      this.pendingOutdents--;
      return this.token("outdent");
    }
    const lineEnd = this.offset;
    this.skipSpace();
    const char = this.source.text[this.offset];
    if (char === undefined) return this.endOfFile(lineEnd);
    if (char !== "\n") return this.readToken();
    this.atLineStart = true;
    return this.token("newline", this.offset++);
  }

  private token(kind: string, at = this.offset, value: Value = null): Token {
    return { kind, at, value };
  }

  private endOfFile(lineEnd: number): Token {
    const bracket = this.openBrackets.at(-1);
    if (bracket !== undefined)
      throw this.source.error(bracket, `syntax error: this "${this.source.text[bracket]}" is never closed`);
    if (!this.lineHasTokens) return this.token("end");
    this.atLineStart = true;
    return this.token("newline", lineEnd);
  }

  /** Skips blank lines, and returns whether the next line opens a block. */
  private readIndentation(): boolean {
    const { text } = this.source;
    this.lineHasTokens = false;
    let width = 0;
    for (; this.offset < text.length; this.offset++) {
      const char = text[this.offset];
      if (char === " ") width++;
      else if (char === "\t") width += TAB_WIDTH - (width % TAB_WIDTH);
      else if (char === "\n" || char === "\f") width = 0;
      else if (char === "#") this.offset = this.endOfLine() - 1;
      else break;
    }
    if (this.offset >= text.length) width = 0;
    if (width > (this.indents.at(-1) ?? 0)) {
      this.indents.push(width);
      return true;
    }
    for (; width < (this.indents.at(-1) ?? 0); this.pendingOutdents++) this.indents.pop();
    if (width !== this.indents.at(-1))
      throw this.source.error(this.offset, "syntax error: this indentation matches no enclosing block");
    return false;
  }

  private endOfLine(): number {
    const end = this.source.text.indexOf("\n", this.offset);
    return end < 0 ? this.source.text.length : end;
  }

  private skipSpace(): void {
    const { text } = this.source;
    for (;;) {
      const char = text[this.offset];
      if (char === " " || char === "\t" || char === "\f") this.offset++;
      else if (char === "\n" && this.openBrackets.length > 0) this.offset++;
      else if (char === "\\" && text[this.offset + 1] === "\n") this.offset += 2;
      else if (char === "#") this.offset = this.endOfLine();
      else return;
    }
  }

  private match(pattern: RegExp): string | undefined {
    const start = this.offset;
    pattern.lastIndex = start;
    if (!pattern.test(this.source.text)) return undefined;
    this.offset = pattern.lastIndex;
    return this.source.text.slice(start, this.offset);
  }

  private readToken(): Token {
    const at = this.offset;
    this.lineHasTokens = true;
    const opening = this.match(STRING_START);
    if (opening) {
      const { value, end } = scanString(this.source, at, opening.slice(0, -1));
      this.offset = end;
      return this.token("literal", at, value);
    }
    const name = this.match(NAME);
    if (name) return this.word(name, at);
    const digits = this.match(NUMBER);
    if (digits) return this.token("literal", at, this.number(digits, at));
    const punctuation = this.match(PUNCTUATION);
    if (!punctuation) {
      const code = this.source.text.codePointAt(at) ?? 0;
      const label = `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
      const shown = JSON.stringify(String.fromCodePoint(code));
      throw this.source.error(at, `syntax error: unexpected character ${shown} (${label})`);
    }
    if ("([{".includes(punctuation)) this.openBrackets.push(at);
    else if (")]}".includes(punctuation)) this.openBrackets.pop();
    return this.token(punctuation, at);
  }

  private word(name: string, at: number): Token {
    if (RESERVED.has(name)) {
      const advice = ADVICE.has(name) ? `: ${ADVICE.get(name)}` : "";
      throw this.source.error(at, `syntax error: "${name}" is reserved and not part of Starlark${advice}`);
    }
    return KEYWORDS.has(name) ? this.token(name, at) : this.token("name", at, name);
  }

  private number(digits: string, at: number): bigint | number {
    if (!/^0x/i.test(digits) && /[.e]/i.test(digits)) {
      if (Number.isFinite(Number(digits))) return Number(digits);
      throw this.source.error(at, "this float is too large");
    }
    if (/^0\d*[1-9]/.test(digits))
      throw this.source.error(at, `syntax error: invalid int ${shorten(digits)}: write octal as 0o...`);
    if (digits.length > MAX_INT_BITS / 4)
      throw this.source.error(at, `an int literal may have ${grouped(MAX_INT_BITS / 4)} digits`);
    return BigInt(digits);
  }
}
