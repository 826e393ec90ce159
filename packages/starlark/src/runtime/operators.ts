import { EvaluationError } from "../errors.ts";
import { interpolate } from "../library/formatting.ts";
import { combineInto } from "../library/set-methods.ts";
import { search } from "../library/text-search.ts";
import { chargeCollection, chargeString } from "../limits.ts";
import { Unknown } from "../values/callable.ts";
import { compare, equal, indexOfValue } from "../values/compare.ts";
import { expectElements, expectString, wrongType } from "../values/expect.ts";
import { charged, floatOperation, intOperation, toFloat } from "../values/numbers.ts";
import { Bytes, List, Range, Sequence, Tuple } from "../values/sequences.ts";
import { Struct } from "../values/struct.ts";
import { Dict, StarlarkSet, Table } from "../values/tables.ts";
import { Collection, isNumber, truth, typeOf, type Value } from "../values/value.ts";

const SET_OPERATORS = new Set(["|", "&", "-", "^"]);

export function applyUnary(operator: string, x: Value): Value {
  if (operator === "not") return !truth(x);
  if (operator === "+" && isNumber(x)) return x;
  if (operator === "-" && typeof x === "number") return -x;
  if (typeof x === "bigint") return charged(operator === "-" ? -x : ~x);
  if (x instanceof Unknown) return x;
  throw new EvaluationError(`unsupported unary operation: ${operator}${typeOf(x)}`);
}

export function applyBinary(operator: string, x: Value, y: Value): Value {
  switch (operator) {
    case "==":
      return equal(x, y);
    case "!=":
      return !equal(x, y);
    case "<":
      return compare(x, y, operator) < 0;
    case "<=":
      return compare(x, y, operator) <= 0;
    case ">":
      return compare(x, y, operator) > 0;
    case ">=":
      return compare(x, y, operator) >= 0;
    case "in":
      return contains(y, x);
    case "not in":
      return !contains(y, x);
  }
  const result = arithmetic(operator, x, y);
  if (result !== undefined) return result;
  if (x instanceof Unknown) return x;
  if (y instanceof Unknown) return y;
  throw new EvaluationError(`unsupported binary operation: ${typeOf(x)} ${operator} ${typeOf(y)}`);
}

/** `x += y` and its kin, which change a list, dict or set instead of making a new one. */
export function applyInPlace(operator: string, x: Value, y: Value): Value {
  if (operator === "+" && x instanceof List && y instanceof Collection) x.extend(expectElements(y, "+="));
  else if (operator === "|" && x instanceof Dict && y instanceof Dict) {
    x.checkMutable("insert into");
    for (const [key, value] of y.entries()) x.set(key, value);
  } else if (x instanceof StarlarkSet && y instanceof StarlarkSet && SET_OPERATORS.has(operator))
    combineInto(x, operator, y);
  else return applyBinary(operator, x, y);
  return x;
}

function arithmetic(operator: string, x: Value, y: Value): Value | undefined {
  if (typeof x === "bigint" && typeof y === "bigint") return intOperation(operator, x, y);
  if (isNumber(x) && isNumber(y)) return floatOperation(operator, toFloat(x), toFloat(y));
  if (operator === "+") return concatenate(x, y);
  if (operator === "*" && typeof y === "bigint") return repeat(x, y);
  if (operator === "*" && typeof x === "bigint") return repeat(y, x);
  if (operator === "%" && typeof x === "string") return interpolate(x, y);
  if (operator === "|" && x instanceof Dict && y instanceof Dict)
    return applyInPlace("|", new Dict(x.entries()), y);
  if (x instanceof StarlarkSet && y instanceof StarlarkSet && SET_OPERATORS.has(operator))
    return combineInto(StarlarkSet.of(x.elements()), operator, y);
  return undefined;
}

function concatenate(x: Value, y: Value): Value | undefined {
  if (typeof x === "string" && typeof y === "string") {
    chargeString(x.length + y.length);
    return x + y;
  }
  if (x instanceof Bytes && y instanceof Bytes) {
    chargeString(x.size + y.size);
    return new Bytes(x.data + y.data);
  }
  if (x instanceof List && y instanceof List) return new List(x.items.concat(y.items));
  if (x instanceof Tuple && y instanceof Tuple) return new Tuple(x.items.concat(y.items));
  if (x instanceof Struct && y instanceof Struct && x.type === y.type)
    return new Struct(new Map([...x.fields, ...y.fields]), x.type);
  return undefined;
}

function repeat(value: Value, times: bigint): Value | undefined {
  const count = Math.max(0, Math.min(Number(times), Number.MAX_SAFE_INTEGER));
  if (typeof value === "string" || value instanceof Bytes) {
    const text = typeof value === "string" ? value : value.data;
    chargeString(text.length * count);
    return typeof value === "string" ? text.repeat(count) : new Bytes(text.repeat(count));
  }
  if (!(value instanceof List || value instanceof Tuple)) return undefined;
  const length = value.size * count;
  chargeCollection(length);
  const result = value instanceof List ? new List() : new Tuple();
  for (let index = 0; index < length; index++) result.items.push(value.items[index % value.size] ?? null);
  return result;
}

function contains(container: Value, item: Value): boolean {
  if (container instanceof Table) return container.has(item);
  if (container instanceof Sequence) return indexOfValue(container.items, item) >= 0;
  if (typeof container === "string")
    return search(container, expectString(item, 'left of "in" a string')) >= 0;
  if (container instanceof Range) {
    if (!isNumber(item)) throw wrongType(item, 'left of "in" a range', "int");
    return (typeof item === "bigint" || Number.isInteger(item)) && container.has(charged(BigInt(item)));
  }
  if (container instanceof Bytes) {
    if (item instanceof Bytes) return search(container.data, item.data) >= 0;
    if (typeof item !== "bigint" || item < 0n || item > 255n)
      throw wrongType(item, 'left of "in" bytes', "bytes, or an int from 0 to 255");
    return search(container.data, String.fromCharCode(Number(item))) >= 0;
  }
  if (container instanceof Unknown) return false;
  throw new EvaluationError(`unsupported binary operation: ${typeOf(item)} in ${typeOf(container)}`);
}
