import { EvaluationError } from "../errors.ts";
import {
  chargeSteps,
  chargeString,
  checkDataDepth,
  grouped,
  MAX_ELEMENTS,
  MAX_STRING_LENGTH,
} from "../limits.ts";
import { List, Range, Sequence } from "./sequences.ts";
import { Struct } from "./struct.ts";
import { Dict, StarlarkSet } from "./tables.ts";
import { StarlarkObject, typeOf, type Value } from "./value.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** Copies JSON-like data. Whole numbers become ints, and Starlark values pass through. */
export function fromJS(data: unknown): Value {
  return importData(data, 0);
}

function importData(data: unknown, depth: number): Value {
  checkDataDepth(depth);
  if (data === null || data === undefined) return null;
  if (typeof data === "number") return Number.isSafeInteger(data) ? BigInt(data) : data;
  if (typeof data === "boolean" || typeof data === "bigint" || data instanceof StarlarkObject) return data;
  if (typeof data === "string") {
    chargeString(data.length);
    return data;
  }
  if (typeof data !== "object")
    throw new EvaluationError(`a JavaScript ${typeof data} is not a Starlark value`);
  if (Array.isArray(data)) return new List(data.map((item) => importData(item, depth + 1)));
  const entries = data instanceof Map ? [...data] : Object.entries(data);
  return new Dict(entries.map(([key, item]) => [importData(key, depth + 1), importData(item, depth + 1)]));
}

/** Copies a value into JSON-like data, or says why it has no such form. */
export function toJS(root: Value): Json {
  // A small value that shares its parts can unfold into a huge tree, and no meter may be running.
  let values = 0;
  let characters = 0;

  function convert(value: Value, depth: number): Json {
    checkDataDepth(depth);
    chargeSteps(1);
    if (typeof value === "string") characters += value.length;
    if (++values > MAX_ELEMENTS || characters > MAX_STRING_LENGTH) {
      const limit = `${grouped(MAX_ELEMENTS)} values or ${grouped(MAX_STRING_LENGTH)} characters`;
      throw new EvaluationError(`memory limit exceeded: cannot convert more than ${limit}`);
    }
    if (typeof value === "bigint") {
      if (!Number.isSafeInteger(Number(value)))
        throw new EvaluationError("cannot convert an int beyond 2^53 to JSON");
      return Number(value);
    }
    if (!(value instanceof StarlarkObject)) return value;
    if (value instanceof Sequence || value instanceof Range || value instanceof StarlarkSet)
      return Array.from(value.elements(), (item) => convert(item, depth + 1));
    if (!(value instanceof Dict || value instanceof Struct))
      throw new EvaluationError(`cannot convert ${value.type} to JSON`);
    const entries: Iterable<readonly [Value, Value]> = value instanceof Dict ? value.entries() : value.fields;
    // fromEntries defines own properties, so "__proto__" stays an ordinary key.
    return Object.fromEntries(
      Array.from(entries, ([key, item]) => {
        if (typeof key !== "string")
          throw new EvaluationError(`cannot convert a dict with ${typeOf(key)} keys to JSON`);
        characters += key.length;
        return [key, convert(item, depth + 1)];
      }),
    );
  }

  return convert(root, 0);
}
