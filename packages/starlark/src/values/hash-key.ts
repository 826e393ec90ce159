import { EvaluationError } from "../errors.ts";
import { chargeScan, chargeSteps, chargeString, checkDataDepth } from "../limits.ts";
import { Callable } from "./callable.ts";
import { Bytes, Tuple } from "./sequences.ts";
import { Struct } from "./struct.ts";
import { typeOf, type Value } from "./value.ts";

/** Two values have the same key in a JavaScript Map exactly when Starlark calls them equal. */
export type HashKey = null | boolean | number | string;

/** Starts the key of a compound value. Strings that begin with it are encoded too. */
const ENCODED = "\0";

const identities = new WeakMap<Callable, number>();
let nextIdentity = 0;

export function hashKey(value: Value): HashKey {
  chargeSteps(1);
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "string" && !value.startsWith(ENCODED)) {
    chargeScan(value.length);
    return value;
  }
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  if (typeof value === "number" && (Number.isSafeInteger(value) || !Number.isInteger(value))) return value;
  return ENCODED + encode(value, 0);
}

function encode(value: Value, depth: number): string {
  checkDataDepth(depth);
  chargeSteps(2);
  if (value === null || typeof value === "boolean") return String(value);
  if (typeof value === "number" && !Number.isInteger(value)) return `f${value}`;
  if (typeof value === "number" || typeof value === "bigint") return `i${BigInt(value).toString(16)}`;
  if (typeof value === "string") return `s${value.length}:${value}`;
  if (value instanceof Bytes) return `b${value.size}:${value.data}`;
  if (value instanceof Tuple) return encodeAll(value.items, depth);
  if (value instanceof Struct) {
    const fields = value.attrNames().flatMap((name) => [name, value.attr(name) ?? null]);
    return value.type + encodeAll(fields, depth);
  }
  if (value instanceof Callable) {
    if (!identities.has(value)) identities.set(value, nextIdentity++);
    return `c${identities.get(value)}`;
  }
  throw new EvaluationError(`unhashable type: ${typeOf(value)}`);
}

function encodeAll(items: readonly Value[], depth: number): string {
  let key = "(";
  for (const item of items) {
    const part = encode(item, depth + 1);
    // Memory is charged only if a table keeps the key.
    chargeString(key.length + part.length, 0);
    chargeScan(part.length);
    key += `${part},`;
  }
  return `${key})`;
}
