/** Splits a `shell_cmd` just far enough to know each placeholder's word and the quotes around it. */

import {
  addText,
  literalText,
  type Part,
  type Quoting,
  TemplateError,
  type Token,
  textToken,
} from "./tokens.ts";

interface HereDocument {
  delimiter: string;
  quoted: boolean;
  stripsTabs: boolean;
  marker: Token;
}

const MAX_NESTING = 32;
const PLACEHOLDER = /\{([A-Za-z_]\w*)\}/y;
const PARAMETER = /\$\{[#!]?\w*/y;
const SPACE = /(?:[ \t]|\\\n)+/y;
const COMMENT = /#[^\n]*/y;
const OPERATOR = /<<<|[;&|<>()\n]/y;
const HERE_DOCUMENT = /<<(?!<)(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+)/y;
const HERE_DOCUMENT_END = "RBS_END_OF_TEXT";

export function parseTemplate(template: string, names: ReadonlySet<string>): Token[] {
  const isFixed = ![...template.matchAll(/\{(\w+)\}/g)].some(([, name = ""]) => names.has(name));
  return isFixed ? [textToken("block", template)] : new Scanner(template, names, 0).command(null);
}

class Scanner {
  private position = 0;

  constructor(
    private readonly text: string,
    private readonly names: ReadonlySet<string>,
    private depth: number,
  ) {}

  command(closer: ")" | "`" | null): Token[] {
    const tokens: Token[] = [];
    const waiting: HereDocument[] = [];
    let parentheses = 0;
    // A pattern of `case` ends in a parenthesis that closes nothing.
    let cases = 0;
    let startsCommand = true;
    while (this.peek() !== "") {
      if (this.peek() === closer && (closer === "`" || (parentheses === 0 && cases === 0))) break;
      const token = this.token(closer === "`", waiting);
      tokens.push(token);
      const text = literalText(token) ?? "";
      if (token.kind === "operator") {
        if (text === "(") parentheses++;
        if (text === ")" && parentheses > 0) parentheses--;
        if (text === "\n") tokens.push(...waiting.splice(0).map((document) => this.hereDocument(document)));
        startsCommand = true;
      } else if (token.kind === "word") {
        if (startsCommand && text === "case") cases++;
        if (startsCommand && text === "esac" && cases > 0) cases--;
        startsCommand = ["do", "then", "else", "{"].includes(text);
      }
    }
    if (closer !== null && this.peek() === "")
      throw new TemplateError(`a ${closer === ")" ? "$(" : "`"} is never closed`);
    return tokens;
  }

  private token(inBackticks: boolean, waiting: HereDocument[]): Token {
    const space = this.match(SPACE) ?? this.match(COMMENT);
    if (space) return textToken("space", space[0]);
    const opening = this.match(HERE_DOCUMENT);
    if (opening) {
      const [whole, dash, written = ""] = opening;
      const delimiter = written.replace(/['"\\]/g, "");
      const marker = textToken("block", whole);
      waiting.push({ delimiter, quoted: delimiter !== written, stripsTabs: dash === "-", marker });
      return marker;
    }
    const parts: Part[] = [];
    if (this.peek(2) === "((") {
      this.arithmetic(parts);
      return { kind: "block", parts };
    }
    const operator = this.match(OPERATOR);
    if (operator) return textToken("operator", operator[0]);
    while (/[^ \t\n;&|<>()]/.test(this.peek()) && !(inBackticks && this.peek() === "`")) {
      if (this.peek() === "'") this.singleQuoted(parts, "single");
      else if (this.peek(2) === "$'") this.singleQuoted(parts, "ansi");
      else if (this.peek() === '"') this.doubleQuoted(parts);
      else if (this.peek(2) === "\\\n" && /[ \t]/.test(this.text.charAt(this.position + 2))) break;
      else if (this.peek() === "\\") this.copy(parts, 2);
      else if (!this.expansion(parts, "bare")) this.copy(parts, 1);
    }
    return { kind: "word", parts };
  }

  private singleQuoted(parts: Part[], quoting: "single" | "ansi"): void {
    this.copy(parts, quoting === "ansi" ? 2 : 1);
    while (this.peek() !== "'") {
      if (this.peek() === "") throw new TemplateError("a ' is never closed");
      if (!this.placeholder(parts, quoting))
        this.copy(parts, quoting === "ansi" && this.peek() === "\\" ? 2 : 1);
    }
    this.copy(parts, 1);
  }

  private doubleQuoted(parts: Part[]): void {
    this.copy(parts, 1);
    this.expandingText(parts, '"');
    if (this.peek() === "") throw new TemplateError('a " is never closed');
    this.copy(parts, 1);
  }

  private expandingText(parts: Part[], closer: string): void {
    while (this.peek() !== closer && this.peek() !== "") {
      // This backslash is plain text, but would escape the `$` that a placeholder becomes.
      if (this.peek(2) === "\\{") {
        addText(parts, "\\");
        this.copy(parts, 1);
      } else if (this.peek() === "\\") this.copy(parts, 2);
      else if (!this.expansion(parts, "double")) this.copy(parts, 1);
    }
  }

  private expansion(parts: Part[], quoting: Quoting): boolean {
    if (this.peek(2) === "$$") this.copy(parts, 2);
    else if (this.peek(2) === "${") this.nested(() => this.parameter(parts, quoting));
    else if (this.peek(3) === "$((") {
      this.copy(parts, 1);
      this.arithmetic(parts);
    } else if (this.peek(2) === "$(" || this.peek() === "`") {
      const closer = this.peek() === "`" ? "`" : ")";
      this.copy(parts, closer === "`" ? 1 : 2);
      parts.push({ kind: "command", tokens: this.nested(() => this.command(closer)) });
      this.copy(parts, 1);
    } else return this.placeholder(parts, quoting);
    return true;
  }

  private parameter(parts: Part[], outer: Quoting): void {
    const opening = this.match(PARAMETER);
    addText(parts, opening?.[0] ?? "");
    // An index or an offset is arithmetic. Elsewhere the reference brings its own quotes, even within quotes.
    const quoting = outer === "arithmetic" || /^(?:\[|:[^-=+?])/.test(this.peek(2)) ? "arithmetic" : "bare";
    while (this.peek() !== "}") {
      if (this.peek() === "") throw new TemplateError("a ${ is never closed");
      if (this.peek() === '"') this.doubleQuoted(parts);
      else if (this.peek() === "'" && outer === "bare") this.singleQuoted(parts, "single");
      else if (this.peek() === "\\") this.copy(parts, 2);
      else if (!this.expansion(parts, quoting)) this.copy(parts, 1);
    }
    this.copy(parts, 1);
  }

  private nested<Result>(scan: () => Result): Result {
    if (++this.depth > MAX_NESTING) throw new TemplateError(`expansions nest more than ${MAX_NESTING} deep`);
    const result = scan();
    this.depth--;
    return result;
  }

  private arithmetic(parts: Part[]): void {
    let open = 0;
    do {
      if (this.peek() === "") throw new TemplateError("a (( is never closed");
      if (this.peek() === "(") open++;
      if (this.peek() === ")") open--;
      if (this.peek(3) === "$((" || !this.expansion(parts, "arithmetic")) this.copy(parts, 1);
    } while (open > 0);
  }

  private hereDocument({ delimiter, quoted, stripsTabs, marker }: HereDocument): Token {
    let body = "";
    while (this.peek() !== "") {
      const line = this.match(/[^\n]*\n?/y)?.[0] ?? "";
      const content = line.replace(/\n$/, "");
      if ((stripsTabs ? content.replace(/^\t+/, "") : content) === delimiter) break;
      body += `${content}\n`;
    }
    // A quoted document expands nothing, so it becomes an unquoted one with its text escaped.
    marker.parts = [{ kind: "text", text: `<<${stripsTabs ? "-" : ""}${HERE_DOCUMENT_END}` }];
    const parts: Part[] = [];
    const escaped = quoted ? body.replace(/[\\$`]/g, "\\$&") : body;
    new Scanner(escaped, this.names, this.depth).expandingText(parts, "");
    addText(parts, `${HERE_DOCUMENT_END}\n`);
    return { kind: "block", parts };
  }

  private placeholder(parts: Part[], quoting: Quoting): boolean {
    const start = this.position;
    const name = this.match(PLACEHOLDER)?.[1];
    if (name === undefined || !this.names.has(name)) {
      this.position = start;
      return false;
    }
    parts.push({ kind: "placeholder", name, quoting });
    return true;
  }

  private peek(length = 1): string {
    return this.text.slice(this.position, this.position + length);
  }

  private copy(parts: Part[], length: number): void {
    addText(parts, this.peek(length));
    this.position += length;
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text);
    if (found) this.position = pattern.lastIndex;
    return found;
  }
}
