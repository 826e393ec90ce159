import { type Position, shorten } from "../errors.ts";
import { MAX_NESTING } from "../limits.ts";
import { didYouMean } from "../spelling.ts";
import type { Value } from "../values/value.ts";
import type { ParsedFile } from "./parser.ts";
import type { Source } from "./source.ts";
import type { Comprehension, Definition, Expression, Name, Statement } from "./tree.ts";

export interface Environment {
  /** Searched in order, after the file's own names. */
  layers: ReadonlyMap<string, Value>[];
  resolveUndefined: ((name: string, position: Position) => Value | undefined) | undefined;
}

/** The file, or one function: what owns slots at run time. */
interface Owner {
  level: number;
  slots: number;
}

/** A file, a function body or a comprehension. */
interface Block {
  parent: Block | undefined;
  owner: Owner;
  names: Map<string, { slot: number; at: number }>;
}

/** Binds every name in the tree, and returns the slots of the globals that the file exports. */
export function resolveFile(
  { source, statements }: ParsedFile,
  environment: Environment,
): Map<string, number> {
  return new Resolver(source, environment).file(statements);
}

function targetNames(target: Expression): Name[] {
  if (target.kind === "list" || target.kind === "tuple") return target.items.flatMap(targetNames);
  return target.kind === "name" ? [target] : [];
}

class Resolver {
  private block: Block = { parent: undefined, owner: { level: 0, slots: 0 }, names: new Map() };
  private readonly supplied = new Map<string, Value>();
  private depth = 0;

  constructor(
    private readonly source: Source,
    private readonly environment: Environment,
  ) {}

  file(statements: Statement[]): Map<string, number> {
    const exported = new Map<string, number>();
    for (const statement of statements) {
      const { kind, at } = statement;
      if (kind === "if" || kind === "for") {
        const instead = kind === "if" ? "a conditional expression" : "a comprehension";
        throw this.source.error(
          at,
          `"${kind}" is allowed only in a function: move it into one, or use ${instead}`,
        );
      }
      if (kind === "load") for (const { local } of statement.symbols) this.declareGlobal(local);
      if (kind === "assign" || kind === "update")
        for (const name of targetNames(statement.target)) exported.set(name.name, this.declareGlobal(name));
    }
    this.statements(statements, false);
    return exported;
  }

  private declareGlobal(name: Name): number {
    const earlier = this.block.names.get(name.name);
    if (!earlier) return this.declare(name);
    const { line } = this.source.position(earlier.at);
    throw this.source.error(name.at, `cannot reassign global "${name.name}", first bound on line ${line}`);
  }

  private declare({ name, at }: { name: string; at: number }): number {
    const entry = this.block.names.get(name) ?? { slot: this.block.owner.slots++, at };
    this.block.names.set(name, entry);
    return entry.slot;
  }

  /** A name bound anywhere in a function is local throughout it. */
  private declareLocals(statements: Statement[]): void {
    for (const statement of statements) {
      if ("target" in statement) for (const name of targetNames(statement.target)) this.declare(name);
      if (statement.kind === "for") this.declareLocals(statement.body);
      if (statement.kind !== "if") continue;
      for (const { body } of statement.branches) this.declareLocals(body);
      this.declareLocals(statement.otherwise);
    }
  }

  private statements(statements: Statement[], inLoop: boolean): void {
    for (const statement of statements) this.statement(statement, inLoop);
  }

  private statement(statement: Statement, inLoop: boolean): void {
    const inFunction = this.block.owner.level > 0;
    const { kind, at } = statement;
    if (kind === "return" && !inFunction)
      throw this.source.error(at, '"return" is allowed only in a function');
    if (kind === "load" && inFunction) throw this.source.error(at, '"load" is allowed only at the top level');
    if ((kind === "break" || kind === "continue") && !inLoop)
      throw this.source.error(at, `"${kind}" is allowed only in a loop`);

    if ("target" in statement) this.expression(statement.target);
    if ("value" in statement) this.expression(statement.value);
    if (kind === "load") for (const { local } of statement.symbols) this.use(local);
    if (kind === "for") {
      this.expression(statement.iterable);
      this.statements(statement.body, true);
    }
    if (kind === "if") {
      for (const { condition, body } of statement.branches) {
        this.expression(condition);
        this.statements(body, inLoop);
      }
      this.statements(statement.otherwise, inLoop);
    }
  }

  private expression(node: Expression): void {
    // The parser bounds its own stack, but suffixes after brackets deepen the tree below them.
    if (++this.depth > MAX_NESTING) throw this.source.tooDeep(node.at);
    if (node.kind === "name") this.use(node);
    else if (node.kind === "lambda") this.definition(node.definition);
    else if (node.kind === "comprehension") this.comprehension(node);
    else for (const operand of operands(node)) if (operand) this.expression(operand);
    this.depth--;
  }

  private definition({ parameters, body }: Definition): void {
    for (const { fallback } of parameters) if (fallback) this.expression(fallback);
    const parent = this.block;
    this.block = { parent, owner: { level: parent.owner.level + 1, slots: 0 }, names: new Map() };
    for (const parameter of parameters) this.declare(parameter);
    this.declareLocals(body);
    this.statements(body, false);
    this.block = parent;
  }

  private comprehension({ key, value, clauses }: Comprehension): void {
    const [first] = clauses;
    // Only the first iterable is outside the comprehension's block, so `[x for x in x]` works.
    if (first?.kind === "for") this.expression(first.iterable);
    const parent = this.block;
    this.block = { parent, owner: parent.owner, names: new Map() };
    for (const clause of clauses)
      if (clause.kind === "for") for (const name of targetNames(clause.target)) this.declare(name);
    for (const clause of clauses) {
      this.expression(clause.kind === "for" ? clause.target : clause.condition);
      if (clause.kind === "for" && clause !== first) this.expression(clause.iterable);
    }
    if (key) this.expression(key);
    this.expression(value);
    this.block = parent;
  }

  private use(node: Name): void {
    for (let block: Block | undefined = this.block; block; block = block.parent) {
      const entry = block.names.get(node.name);
      if (!entry) continue;
      node.binding = { depth: this.block.owner.level - block.owner.level, slot: entry.slot };
      return;
    }
    node.binding = { value: this.predeclared(node) };
  }

  private predeclared({ name, at }: Name): Value {
    const { layers, resolveUndefined } = this.environment;
    const layer = layers.find((names) => names.has(name)) ?? this.supplied;
    const value = layer.has(name) ? layer.get(name) : resolveUndefined?.(name, this.source.position(at));
    if (value === undefined)
      throw this.source.error(
        at,
        `undefined name "${shorten(name)}"${didYouMean(name, this.visibleNames())}`,
      );
    if (layer === this.supplied) this.supplied.set(name, value);
    return value;
  }

  private *visibleNames(): Iterable<string> {
    for (let block: Block | undefined = this.block; block; block = block.parent) yield* block.names.keys();
    for (const layer of this.environment.layers) yield* layer.keys();
  }
}

function operands(node: Expression): (Expression | undefined)[] {
  switch (node.kind) {
    case "list":
    case "tuple":
      return node.items;
    case "dict":
      return node.entries.flat();
    case "unary":
      return [node.operand];
    case "chain":
      return [node.first, ...node.rest.map(({ operand }) => operand)];
    case "conditional":
      return [node.ifTrue, node.condition, node.ifFalse];
    case "dot":
      return [node.object];
    case "index":
      return [node.object, node.index];
    case "slice":
      return [node.object, ...node.bounds];
    case "call":
      return [node.callee, ...node.args.map(({ value }) => value)];
    default:
      return [];
  }
}
