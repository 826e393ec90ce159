import type { Signature } from "../values/signature.ts";
import type { Value } from "../values/value.ts";

/** `at` is an offset into the source. */
type Node<Kind extends string, Fields = unknown> = { kind: Kind; at: number } & Fields;

/** Where the resolver found a name: a slot `depth` functions out, or a value fixed before the run. */
export type Binding = { depth: number; slot: number } | { value: Value };

export type Name = Node<"name", { name: string; binding: Binding }>;
export type Index = Node<"index", { object: Expression; index: Expression }>;
export type Dot = Node<"dot", { object: Expression; name: string }>;
export type Call = Node<"call", { callee: Expression; args: Argument[] }>;
export type Slice = Node<"slice", { object: Expression; bounds: (Expression | undefined)[] }>;
/** `key` is present in a dict comprehension. */
export type Comprehension = Node<"comprehension", { key?: Expression; value: Expression; clauses: Clause[] }>;
/** Operators applied left to right. It is flat so that a long sum does not make a deep tree. */
export type Chain = Node<"chain", { first: Expression; rest: Operation[] }>;

export interface Operation {
  at: number;
  operator: string;
  operand: Expression;
}

export type Expression =
  | Name
  | Index
  | Dot
  | Call
  | Slice
  | Comprehension
  | Chain
  | Node<"literal", { value: Value }>
  | Node<"list" | "tuple", { items: Expression[] }>
  | Node<"dict", { entries: [Expression, Expression][] }>
  | Node<"unary", { operator: string; operand: Expression }>
  | Node<"conditional", { condition: Expression; ifTrue: Expression; ifFalse: Expression }>
  | Node<"lambda", { definition: Definition }>;

export type Argument =
  Node<"positional" | "*" | "**", { value: Expression }> | Node<"named", { name: string; value: Expression }>;

export type Clause =
  Node<"for", { target: Expression; iterable: Expression }> | Node<"if", { condition: Expression }>;

export interface Parameter {
  at: number;
  name: string;
  fallback: Expression | undefined;
}

/** A `def` or a `lambda`. Its parameters take the first slots. */
export interface Definition {
  at: number;
  name: string;
  parameters: Parameter[];
  signature: Signature;
  body: Statement[];
}

export type Load = Node<"load", { module: string; symbols: { at: number; exported: string; local: Name }[] }>;
export type Update = Node<"update", { target: Name | Index | Dot; operator: string; value: Expression }>;
export type For = Node<"for", { target: Expression; iterable: Expression; body: Statement[] }>;

export type Statement =
  | Load
  | Update
  | For
  | Node<"expression" | "return", { value: Expression }>
  | Node<"assign", { target: Expression; value: Expression }>
  | Node<"if", { branches: { condition: Expression; body: Statement[] }[]; otherwise: Statement[] }>
  | Node<"break" | "continue" | "pass">;

export function nameNode(name: string, at: number): Name {
  return { kind: "name", at, name, binding: { value: null } };
}
