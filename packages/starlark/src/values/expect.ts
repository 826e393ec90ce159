import { EvaluationError } from "../errors.ts";
import { chargeCollection } from "../limits.ts";
import { Unknown } from "./callable.ts";
import { Sequence } from "./sequences.ts";
import { Collection, typeOf, type Value } from "./value.ts";

export function wrongType(value: Value | undefined, what: string, wanted: string): EvaluationError {
  return new EvaluationError(`${what}: got ${typeOf(value ?? null)}, want ${wanted}`);
}

export function expectString(value: Value | undefined, what: string): string {
  if (typeof value !== "string") throw wrongType(value, what, "string");
  return value;
}

export function expectBool(value: Value | undefined, what: string): boolean {
  if (typeof value !== "boolean") throw wrongType(value, what, "bool");
  return value;
}

export function expectBigInt(value: Value | undefined, what: string): bigint {
  if (typeof value !== "bigint") throw wrongType(value, what, "int");
  return value;
}

/** An int as a JavaScript number. One beyond 2^53 is clamped, which suits indexes and counts. */
export function expectInt(value: Value | undefined, what: string): number {
  const number = Number(expectBigInt(value, what));
  return Math.max(Number.MIN_SAFE_INTEGER, Math.min(number, Number.MAX_SAFE_INTEGER));
}

export function expectStrings(value: Value | undefined, what: string): string[] {
  if (!(value instanceof Sequence)) throw wrongType(value, what, "list of strings");
  return value.items.map((item, index) => expectString(item, `${what}[${index}]`));
}

export function expectIterable(value: Value | undefined, what: string): Iterable<Value> {
  if (value instanceof Collection) return value.elements();
  if (value instanceof Unknown) return [];
  const hint = typeof value === "string" ? " (use .elems() or .split())" : "";
  throw new EvaluationError(`${what}: ${typeOf(value ?? null)} value is not iterable${hint}`);
}

/** The elements of an iterable, in a new array. */
export function expectElements(value: Value | undefined, what: string): Value[] {
  const elements = expectIterable(value, what);
  if (value instanceof Collection) chargeCollection(value.size);
  return [...elements];
}
