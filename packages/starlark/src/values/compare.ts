import { EvaluationError } from "../errors.ts";
import { chargeScan, chargeSteps, checkDataDepth } from "../limits.ts";
import { Bytes, List, Range, type Sequence, Tuple } from "./sequences.ts";
import { Struct } from "./struct.ts";
import { Table } from "./tables.ts";
import { isNumber, typeOf, type Value } from "./value.ts";

function areSequencesOfOneType(pair: [Value, Value]): pair is [Sequence, Sequence] {
  const [x, y] = pair;
  return (x instanceof List && y instanceof List) || (x instanceof Tuple && y instanceof Tuple);
}

export function equal(x: Value, y: Value, depth = 0): boolean {
  if (typeof x === "string") {
    if (typeof y === "string" && x.length === y.length) chargeScan(x.length);
    return x === y;
  }
  if (x === y) return true;
  if (isNumber(x)) return isNumber(y) && compareNumbers(x, y) === 0;
  checkDataDepth(depth);
  const same = (a: Value, b: Value | undefined): boolean => {
    chargeSteps(1);
    return b !== undefined && equal(a, b, depth + 1);
  };
  const pair: [Value, Value] = [x, y];
  if (areSequencesOfOneType(pair))
    return pair[0].size === pair[1].size && pair[0].items.every((item, i) => same(item, pair[1].items[i]));
  if (x instanceof Table && y instanceof Table) {
    if (x.type !== y.type || x.size !== y.size) return false;
    for (const [key, value] of x.entries()) if (!same(value, y.get(key))) return false;
    return true;
  }
  if (x instanceof Struct && y instanceof Struct) {
    if (x.type !== y.type || x.fields.size !== y.fields.size) return false;
    for (const [name, value] of x.fields) if (!same(value, y.fields.get(name))) return false;
    return true;
  }
  if (x instanceof Range && y instanceof Range)
    return (
      x.length === y.length &&
      (x.length === 0n || (x.start === y.start && (x.length === 1n || x.step === y.step)))
    );
  return x instanceof Bytes && y instanceof Bytes && equal(x.data, y.data);
}

/** Negative, zero or positive as x is before, level with or after y. */
export function compare(x: Value, y: Value, operator = "<", depth = 0): number {
  if (isNumber(x) && isNumber(y)) return compareNumbers(x, y);
  if (typeof x === "string" && typeof y === "string") {
    chargeScan(Math.min(x.length, y.length));
    return x < y ? -1 : Number(x > y);
  }
  if (typeof x === "boolean" && typeof y === "boolean") return Number(x) - Number(y);
  if (x instanceof Bytes && y instanceof Bytes) return compare(x.data, y.data);
  const pair: [Value, Value] = [x, y];
  if (!areSequencesOfOneType(pair))
    throw new EvaluationError(`unsupported comparison: ${typeOf(x)} ${operator} ${typeOf(y)}`);
  checkDataDepth(depth);
  for (const [index, left] of pair[0].items.entries()) {
    const right = pair[1].items[index];
    if (right === undefined) break;
    chargeSteps(1);
    if (!equal(left, right, depth + 1)) return compare(left, right, operator, depth + 1);
  }
  return pair[0].size - pair[1].size;
}

/** JavaScript compares a bigint with a number exactly. Starlark puts NaN last, and equal to itself. */
function compareNumbers(x: bigint | number, y: bigint | number): number {
  if (x < y) return -1;
  if (x > y) return 1;
  return Number(Number.isNaN(x)) - Number(Number.isNaN(y));
}

export function indexOfValue(items: readonly Value[], wanted: Value, start = 0, end = items.length): number {
  for (let index = start; index < end; index++) {
    // A comparison is far cheaper than a step of the evaluator.
    if (index % 8 === 0) chargeSteps(1);
    if (equal(items[index] ?? null, wanted)) return index;
  }
  return -1;
}
