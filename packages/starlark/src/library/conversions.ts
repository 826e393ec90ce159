import { EvaluationError } from "../errors.ts";
import { chargeInt, chargeScan, chargeString } from "../limits.ts";
import { type Builtin, builtin } from "../values/builtin.ts";
import {
  expectBigInt,
  expectElements,
  expectInt,
  expectIterable,
  expectString,
  wrongType,
} from "../values/expect.ts";
import { toFloat, toInt } from "../values/numbers.ts";
import { brief, repr, str } from "../values/repr.ts";
import { Bytes, List, Tuple } from "../values/sequences.ts";
import { Dict, StarlarkSet } from "../values/tables.ts";
import { Collection, isNumber, truth, type Value } from "../values/value.ts";
import { updateDict } from "./dict-methods.ts";
import { character } from "./formatting.ts";

const PREFIX_BASES = new Map(Object.entries({ "0b": 2, "0o": 8, "0x": 16 }));

function parseInteger(text: string, givenBase: number): bigint {
  if (givenBase !== 0 && (givenBase < 2 || givenBase > 36))
    throw new EvaluationError("int: base must be 0, or from 2 to 36");
  const invalid = (): EvaluationError =>
    new EvaluationError(`int: invalid literal with base ${givenBase}: ${brief(text)}`);
  if (!/^[+-]?[\da-zA-Z]+$/.test(text)) throw invalid();
  let digits = text.replace(/^[+-]/, "").toLowerCase();
  const prefixBase = PREFIX_BASES.get(digits.slice(0, 2));
  const base = givenBase || prefixBase || 10;
  if (prefixBase === base) digits = digits.slice(2);
  else if (givenBase === 0 && /^0+[^0]/.test(digits)) throw invalid();
  if (digits === "") throw invalid();
  chargeInt(Math.floor(digits.length * Math.log2(base)));
  // Each digit costs a pass over the number so far.
  chargeScan(digits.length ** 2 / 16);
  let value = 0n;
  for (const char of digits) {
    const digit = Number.parseInt(char, base);
    if (Number.isNaN(digit)) throw invalid();
    value = value * BigInt(base) + BigInt(digit);
  }
  return text.startsWith("-") ? -value : value;
}

function parseFloating(text: string): number {
  chargeScan(4 * text.length);
  if (/^[+-]?nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text))
    throw new EvaluationError(`float: invalid literal: ${brief(text)}`);
  if (!Number.isFinite(Number(text))) throw new EvaluationError(`float: ${brief(text)} is too large`);
  return Number(text);
}

function toBytes(value: Value): Bytes {
  if (value instanceof Bytes) return value;
  if (typeof value === "string") {
    chargeString(Buffer.byteLength(value));
    return Bytes.encode(value);
  }
  if (!(value instanceof Collection)) throw wrongType(value, "bytes", "string, bytes, or iterable of int");
  const codes = expectElements(value, "bytes").map((item) => expectInt(item, "bytes: element"));
  if (codes.some((code) => code < 0 || code > 255))
    throw new EvaluationError("bytes: an element is not from 0 to 255");
  return new Bytes(Buffer.from(codes).toString("latin1"));
}

/** The built-in functions that turn a value into another type. */
export const CONVERSIONS: Builtin[] = [
  builtin("bool", ["x?", "/"], ({ x = false }) => truth(x)),
  builtin("bytes", ["x", "/"], ({ x }) => toBytes(x)),
  builtin("chr", ["i", "/"], ({ i }) => character(expectBigInt(i, "chr"), "chr")),
  builtin("dict", ["pairs?", "/", "**kwargs"], ({ pairs, kwargs }) =>
    updateDict(new Dict(), pairs, kwargs, "dict"),
  ),
  builtin("float", ["x?", "/"], ({ x = 0 }) => {
    if (typeof x === "string") return parseFloating(x);
    if (typeof x === "boolean") return Number(x);
    if (!isNumber(x)) throw wrongType(x, "float", "number, bool or string");
    return toFloat(x);
  }),
  builtin("int", ["x", "base?"], ({ x, base }) => {
    if (typeof x === "string") return parseInteger(x, base === undefined ? 10 : expectInt(base, "int: base"));
    if (base !== undefined)
      throw new EvaluationError("int: cannot convert a non-string with an explicit base");
    if (typeof x === "boolean") return BigInt(x);
    if (!isNumber(x)) throw wrongType(x, "int", "number, bool or string");
    return toInt(x);
  }),
  builtin("list", ["x?", "/"], ({ x }) => new List(x === undefined ? [] : expectElements(x, "list"))),
  builtin("ord", ["s", "/"], ({ s }) => {
    const text = s instanceof Bytes ? s.data : expectString(s, "ord");
    return BigInt(character(text, "ord").codePointAt(0) ?? 0);
  }),
  builtin("repr", ["x", "/"], ({ x }) => repr(x)),
  builtin("set", ["x?", "/"], ({ x }) => StarlarkSet.of(x === undefined ? [] : expectIterable(x, "set"))),
  builtin("str", ["x", "/"], ({ x }) => str(x)),
  builtin("tuple", ["x?", "/"], ({ x }) => new Tuple(x === undefined ? [] : expectElements(x, "tuple"))),
];
