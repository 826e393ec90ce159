import { parseArguments, parseParameters } from "./parameters.ts";
import type { TokenStream } from "./token-stream.ts";
import { type Clause, type Expression, nameNode, type Operation, type Statement } from "./tree.ts";

const NOT = 2;
const COMPARISON = 3;
const UNARY = 10;
const PRECEDENCE = new Map(
  ["or", "and", "", "== != < > <= >= in not", "|", "^", "&", "<< >>", "+ -", "* / // %"].flatMap(
    (operators, level) => operators.split(" ").map((operator) => [operator, level] as const),
  ),
);

export class ExpressionParser {
  constructor(private readonly tokens: TokenStream) {}

  /** One expression, or several that make a tuple without parentheses. */
  list(item: () => Expression = () => this.single()): Expression {
    const first = item();
    if (!this.tokens.is(",")) return first;
    const items = [first];
    while (this.tokens.accept(",")) items.push(item());
    return { kind: "tuple", at: first.at, items };
  }

  loopTarget(): Expression {
    return this.checkTarget(this.list(() => this.primary()));
  }

  checkTarget(target: Expression): Expression {
    if (target.kind === "list" || target.kind === "tuple")
      for (const item of target.items) this.checkTarget(item);
    else if (target.kind !== "name" && target.kind !== "index" && target.kind !== "dot")
      throw this.tokens.source.error(target.at, "cannot assign to this expression");
    return target;
  }

  single(allowConditional = true): Expression {
    const { tokens } = this;
    tokens.descend();
    let result = tokens.is("lambda") ? this.lambda(allowConditional) : this.binary(0);
    if (allowConditional && tokens.accept("if")) {
      const condition = this.binary(0);
      tokens.expect("else");
      result = { kind: "conditional", at: result.at, condition, ifTrue: result, ifFalse: this.single() };
    }
    tokens.depth--;
    return result;
  }

  private lambda(allowConditional: boolean): Expression {
    const { at } = this.tokens.take();
    const header = parseParameters(this.tokens, ":", () => this.single());
    const body: Statement[] = [{ kind: "return", at, value: this.single(allowConditional) }];
    return { kind: "lambda", at, definition: { at, name: "lambda", ...header, body } };
  }

  private binary(minimum: number): Expression {
    const { tokens } = this;
    const first = this.unary(minimum);
    const rest: Operation[] = [];
    let previous = -1;
    for (;;) {
      const level = PRECEDENCE.get(tokens.current.kind) ?? -1;
      if (level < minimum) break;
      const { kind, at } = tokens.take();
      if (level === COMPARISON && previous === COMPARISON)
        throw tokens.source.error(at, 'syntax error: comparisons do not chain: join them with "and"');
      if (kind === "not") tokens.expect("in");
      rest.push({ at, operator: kind === "not" ? "not in" : kind, operand: this.nested(level + 1) });
      previous = level;
    }
    return rest.length > 0 ? { kind: "chain", at: first.at, first, rest } : first;
  }

  private nested(minimum: number): Expression {
    this.tokens.descend();
    const result = this.binary(minimum);
    this.tokens.depth--;
    return result;
  }

  private unary(minimum: number): Expression {
    const { kind, at } = this.tokens.current;
    const isNot = kind === "not" && minimum <= NOT;
    if (!isNot && kind !== "-" && kind !== "+" && kind !== "~") return this.primary();
    this.tokens.take();
    return { kind: "unary", at, operator: kind, operand: this.nested(isNot ? NOT : UNARY) };
  }

  private primary(): Expression {
    const { tokens } = this;
    const { depth } = tokens;
    const { at: start } = tokens.current;
    let object = this.operand();
    for (; ; tokens.descend()) {
      const { at } = tokens.current;
      if (tokens.accept(".")) {
        const name = tokens.expect("name");
        object = { kind: "dot", at: name.at, object, name: String(name.value) };
      } else if (tokens.accept("(")) {
        object = {
          kind: "call",
          at: start,
          callee: object,
          args: parseArguments(tokens, () => this.single()),
        };
      } else if (tokens.accept("[")) object = this.subscript(object, at);
      else break;
    }
    tokens.depth = depth;
    return object;
  }

  private subscript(object: Expression, at: number): Expression {
    const { tokens } = this;
    const index = tokens.is(":") ? undefined : this.list();
    if (index && tokens.accept("]")) return { kind: "index", at, object, index };
    const bounds = [index];
    while (bounds.length < 3 && tokens.accept(":"))
      bounds.push(tokens.is(":") || tokens.is("]") ? undefined : this.single());
    tokens.expect("]");
    return { kind: "slice", at, object, bounds };
  }

  private operand(): Expression {
    const { tokens } = this;
    const { at, value } = tokens.current;
    if (tokens.accept("name")) return nameNode(String(value), at);
    if (tokens.accept("literal")) {
      if (typeof value === "string" && typeof tokens.current.value === "string" && tokens.is("literal"))
        throw tokens.source.error(tokens.current.at, 'syntax error: two strings in a row: add "," or "+"');
      return { kind: "literal", at, value };
    }
    if (tokens.accept("(")) return this.parenthesized(at);
    if (tokens.accept("[")) return this.listDisplay(at);
    if (tokens.accept("{")) return this.dictDisplay(at);
    throw tokens.unexpected("an expression");
  }

  private parenthesized(at: number): Expression {
    if (this.tokens.accept(")")) return { kind: "tuple", at, items: [] };
    const first = this.single();
    if (this.tokens.accept(")")) return first;
    return { kind: "tuple", at, items: this.tokens.separated(")", () => this.single(), [first]) };
  }

  private listDisplay(at: number): Expression {
    if (this.tokens.accept("]")) return { kind: "list", at, items: [] };
    const value = this.single();
    if (this.tokens.is("for")) return { kind: "comprehension", at, value, clauses: this.clauses("]") };
    return { kind: "list", at, items: this.tokens.separated("]", () => this.single(), [value]) };
  }

  private dictDisplay(at: number): Expression {
    if (this.tokens.accept("}")) return { kind: "dict", at, entries: [] };
    const [key, value] = this.entry();
    if (this.tokens.is("for")) return { kind: "comprehension", at, key, value, clauses: this.clauses("}") };
    return { kind: "dict", at, entries: this.tokens.separated("}", () => this.entry(), [[key, value]]) };
  }

  private entry(): [Expression, Expression] {
    const key = this.single();
    this.tokens.expect(":");
    return [key, this.single()];
  }

  private clauses(closer: string): Clause[] {
    const { tokens } = this;
    const { depth } = tokens;
    const clauses: Clause[] = [];
    for (; !tokens.accept(closer); tokens.descend()) {
      const { at } = tokens.current;
      if (tokens.accept("for")) {
        const target = this.loopTarget();
        tokens.expect("in");
        clauses.push({ kind: "for", at, target, iterable: this.nested(0) });
      } else if (tokens.accept("if")) clauses.push({ kind: "if", at, condition: this.single(false) });
      else throw tokens.unexpected(`"for", "if" or "${closer}"`);
    }
    tokens.depth = depth;
    return clauses;
  }
}
