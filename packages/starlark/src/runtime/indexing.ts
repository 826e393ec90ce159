import { EvaluationError } from "../errors.ts";
import { chargeSteps, chargeString } from "../limits.ts";
import { Unknown } from "../values/callable.ts";
import { expectInt } from "../values/expect.ts";
import { clampIndex, elementIndex } from "../values/positions.ts";
import { missingKey } from "../values/repr.ts";
import { Bytes, List, Range, Sequence, Tuple } from "../values/sequences.ts";
import { Dict } from "../values/tables.ts";
import { typeOf, type Value } from "../values/value.ts";

export function getIndex(object: Value, index: Value): Value {
  if (object instanceof Dict) {
    const value = object.get(index);
    if (value === undefined) throw missingKey(object, index);
    return value;
  }
  if (typeof object === "string") return object.charAt(elementIndex(index, object.length, "string"));
  if (object instanceof Sequence) return object.items[elementIndex(index, object.size, object.type)] ?? null;
  if (object instanceof Range) return object.at(elementIndex(index, object.size, "range"));
  if (object instanceof Bytes)
    return BigInt(object.data.charCodeAt(elementIndex(index, object.size, "bytes")));
  if (object instanceof Unknown) return object;
  throw new EvaluationError(`${typeOf(object)} value cannot be indexed`);
}

export function setIndex(object: Value, index: Value, value: Value): void {
  if (object instanceof Dict) object.set(index, value);
  else if (object instanceof List) {
    object.checkMutable("assign to element of");
    object.items[elementIndex(index, object.size, "list")] = value;
  } else throw new EvaluationError(`${typeOf(object)} value does not support item assignment`);
}

interface Span {
  start: number;
  stop: number;
  step: number;
  count: number;
}

function span([first = null, last = null, stride = null]: Value[], length: number): Span {
  const step = stride === null ? 1 : expectInt(stride, "slice step");
  if (step === 0) throw new EvaluationError("slice step cannot be zero");
  const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
  const bound = (value: Value, what: string, fallback: number): number =>
    value === null ? fallback : clampIndex(expectInt(value, what), length, low, high);
  const start = bound(first, "slice start", step > 0 ? low : high);
  const stop = bound(last, "slice end", step > 0 ? high : low);
  return { start, stop, step, count: Math.max(0, Math.ceil((stop - start) / step)) };
}

export function getSlice(object: Value, bounds: Value[]): Value {
  if (typeof object === "string") return sliceText(object, bounds);
  if (object instanceof Bytes) return new Bytes(sliceText(object.data, bounds));
  if (object instanceof Range) {
    const { start, stop, step } = span(bounds, object.size);
    return new Range(object.at(start), object.at(stop), object.step * BigInt(step));
  }
  if (object instanceof Sequence) {
    const { start, step, count } = span(bounds, object.size);
    const items = Array.from({ length: count }, (_, i) => object.items[start + i * step] ?? null);
    return object instanceof Tuple ? new Tuple(items) : new List(items);
  }
  if (object instanceof Unknown) return object;
  throw new EvaluationError(`${typeOf(object)} value cannot be sliced`);
}

function sliceText(text: string, bounds: Value[]): string {
  const { start, step, count } = span(bounds, text.length);
  chargeString(count);
  if (step === 1) return text.slice(start, start + count);
  chargeSteps(count);
  return Array.from({ length: count }, (_, i) => text.charAt(start + i * step)).join("");
}
