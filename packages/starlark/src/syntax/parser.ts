import { StarlarkError, shorten } from "../errors.ts";
import { grouped } from "../limits.ts";
import { ExpressionParser } from "./expressions.ts";
import { parseParameters } from "./parameters.ts";
import { Source } from "./source.ts";
import { TokenStream } from "./token-stream.ts";
import { type Definition, type Expression, type Load, nameNode, type Statement } from "./tree.ts";

const UPDATES = new Set("+= -= *= /= //= %= &= |= ^= <<= >>=".split(" "));

export interface ParsedFile {
  source: Source;
  statements: Statement[];
}

export function parseFile(filename: string, text: string, maxBytes: number): ParsedFile {
  if (Buffer.byteLength(text) > maxBytes) {
    const message = `file size limit exceeded: more than ${grouped(maxBytes)} bytes`;
    throw new StarlarkError(message, { file: filename, line: 1, column: 1 });
  }
  const source = new Source(filename, text);
  return { source, statements: new StatementParser(new TokenStream(source)).until("end") };
}

class StatementParser {
  private readonly expressions: ExpressionParser;

  constructor(private readonly tokens: TokenStream) {
    this.expressions = new ExpressionParser(tokens);
  }

  until(closer: string): Statement[] {
    const body: Statement[] = [];
    while (!this.tokens.accept(closer)) {
      if (this.tokens.is("def")) body.push(this.def());
      else if (this.tokens.is("if")) body.push(this.branches());
      else if (this.tokens.is("for")) body.push(this.loop());
      else if (!this.tokens.accept("newline")) this.line(body);
    }
    return body;
  }

  private suite(): Statement[] {
    const { tokens } = this;
    tokens.expect(":");
    if (!tokens.accept("newline")) return this.line([]);
    tokens.expect("indent");
    tokens.descend();
    const body = this.until("outdent");
    tokens.depth--;
    return body;
  }

  private def(): Statement {
    this.tokens.take();
    const { at, value } = this.tokens.expect("name");
    const name = String(value);
    this.tokens.expect("(");
    const header = parseParameters(this.tokens, ")", () => this.expressions.single());
    const definition: Definition = { at, name, ...header, body: this.suite() };
    return { kind: "assign", at, target: nameNode(name, at), value: { kind: "lambda", at, definition } };
  }

  private branches(): Statement {
    const { at } = this.tokens.take();
    const branches = [];
    do branches.push({ condition: this.expressions.single(), body: this.suite() });
    while (this.tokens.accept("elif"));
    return { kind: "if", at, branches, otherwise: this.tokens.accept("else") ? this.suite() : [] };
  }

  private loop(): Statement {
    const { at } = this.tokens.take();
    const target = this.expressions.loopTarget();
    this.tokens.expect("in");
    return { kind: "for", at, target, iterable: this.expressions.list(), body: this.suite() };
  }

  private line(body: Statement[]): Statement[] {
    do body.push(this.simple());
    while (this.tokens.accept(";") && !this.tokens.is("newline"));
    this.tokens.expect("newline");
    return body;
  }

  private simple(): Statement {
    const { tokens } = this;
    const { kind, at } = tokens.current;
    if (kind === "break" || kind === "continue" || kind === "pass") return { kind, at: tokens.take().at };
    if (tokens.accept("load")) return this.load(at);
    if (tokens.accept("return")) {
      const isBare = tokens.is("newline") || tokens.is(";");
      return {
        kind: "return",
        at,
        value: isBare ? { kind: "literal", at, value: null } : this.expressions.list(),
      };
    }
    const left = this.expressions.list();
    if (UPDATES.has(tokens.current.kind)) return this.update(left);
    if (!tokens.accept("=")) return { kind: "expression", at, value: left };
    return { kind: "assign", at, target: this.expressions.checkTarget(left), value: this.expressions.list() };
  }

  private update(target: Expression): Statement {
    const { kind, at } = this.tokens.take();
    if (target.kind !== "name" && target.kind !== "index" && target.kind !== "dot")
      throw this.tokens.source.error(target.at, `cannot use ${kind} on this expression`);
    return { kind: "update", at, target, operator: kind.slice(0, -1), value: this.expressions.list() };
  }

  private load(at: number): Load {
    const { tokens } = this;
    tokens.expect("(");
    const module = this.text();
    const symbols = tokens.accept(",") ? tokens.separated(")", () => this.symbol()) : [];
    if (symbols.length === 0) {
      if (tokens.is("literal") || tokens.is("name")) throw tokens.unexpected('","');
      throw tokens.source.error(at, 'load needs at least one name: load("file", "name")');
    }
    return { kind: "load", at, module, symbols };
  }

  private symbol(): Load["symbols"][number] {
    const { tokens } = this;
    const { at } = tokens.current;
    const alias = tokens.is("name") ? String(tokens.take().value) : undefined;
    if (alias && !tokens.accept("="))
      throw tokens.source.error(at, `load: write the name in quotes: "${alias}"`);
    const exported = this.text();
    if (!/^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(exported))
      throw tokens.source.error(at, `load: ${JSON.stringify(shorten(exported))} is not a name`);
    if (exported.startsWith("_"))
      throw tokens.source.error(at, `load: "${exported}" is private to its file, as it starts with "_"`);
    return { at, exported, local: nameNode(alias ?? exported, at) };
  }

  private text(): string {
    const { kind, value } = this.tokens.current;
    if (kind !== "literal" || typeof value !== "string") throw this.tokens.unexpected("a string");
    this.tokens.take();
    return value;
  }
}
