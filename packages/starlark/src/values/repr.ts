import { EvaluationError, shorten } from "../errors.ts";
import { chargeSteps, checkDataDepth } from "../limits.ts";
import { didYouMean } from "../spelling.ts";
import { Builtin } from "./builtin.ts";
import { Callable } from "./callable.ts";
import { charged, formatFloat } from "./numbers.ts";
import { Bytes, ElementView, List, Range, Tuple } from "./sequences.ts";
import { Struct } from "./struct.ts";
import { Dict, StarlarkSet, type Table } from "./tables.ts";
import { TextBuilder } from "./text-builder.ts";
import { type StarlarkObject, typeOf, type Value } from "./value.ts";

const ESCAPES = new Map([...'\x07\b\f\n\r\t\v\\"'].map((char, index) => [char, `\\${'abfnrtv\\"'[index]}`]));
const UNPRINTABLE_IN_TEXT = /["\\\p{C}\p{Zl}\p{Zp}]/gu;
const UNPRINTABLE_IN_BYTES = /["\\]|[^ -~]/g;
const BRIEF_LENGTH = 200;

export function str(value: Value): string {
  if (typeof value === "string") return value;
  if (!(value instanceof Bytes)) return repr(value);
  const text = new TextBuilder();
  text.add(value.decode());
  return text.toString();
}

export function repr(value: Value): string {
  return new Printer(Infinity).print(value);
}

/** The start of a value's `repr`, for an error message. */
export function brief(value: Value): string {
  return shorten(new Printer(BRIEF_LENGTH).print(value), BRIEF_LENGTH);
}

export function missingKey(table: Table, key: Value): EvaluationError {
  const names = [...table.elements()].filter((name) => typeof name === "string");
  const hint = typeof key === "string" ? didYouMean(key, names) : "";
  return new EvaluationError(`key ${brief(key)} not found in ${table.type}${hint}`);
}

function quote(text: string, isBytes: boolean): string {
  const escaped = text.replace(isBytes ? UNPRINTABLE_IN_BYTES : UNPRINTABLE_IN_TEXT, (char) => {
    chargeSteps(2);
    const code = char.codePointAt(0) ?? 0;
    const [letter, width] = code < 0x80 || isBytes ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
    return ESCAPES.get(char) ?? `\\${letter}${code.toString(16).padStart(width, "0")}`;
  });
  return `${isBytes ? "b" : ""}"${escaped}"`;
}

function describe(value: StarlarkObject): string {
  if (value instanceof Range) {
    const { start, stop, step } = value;
    if (step !== 1n) return `range(${start}, ${stop}, ${step})`;
    return start === 0n ? `range(${stop})` : `range(${start}, ${stop})`;
  }
  if (value instanceof Builtin) {
    if (value.receiver === null) return `<built-in function ${value.name}>`;
    return `<built-in method ${value.name} of ${typeOf(value.receiver)} value>`;
  }
  return value instanceof Callable ? `<${value.type} ${value.name}>` : `<${value.type}>`;
}

class Printer {
  private readonly text = new TextBuilder();
  private readonly path = new Set<StarlarkObject>();

  /** Collections are cut short once the text passes `enough` characters. */
  constructor(private readonly enough: number) {}

  print(value: Value): string {
    this.value(value);
    return this.text.toString();
  }

  private value(value: Value): void {
    const { text, path } = this;
    if (value === null) text.add("None");
    else if (typeof value === "boolean") text.add(value ? "True" : "False");
    else if (typeof value === "bigint") text.add(String(charged(value)));
    else if (typeof value === "number") text.add(formatFloat(value));
    else if (typeof value === "string") text.add(quote(value.slice(0, this.enough), false));
    else if (value instanceof Bytes) text.add(quote(value.data.slice(0, this.enough), true));
    else if (path.has(value))
      text.add(value instanceof List ? "[...]" : value instanceof Dict ? "{...}" : "(...)");
    else {
      checkDataDepth(path.size);
      path.add(value);
      this.object(value);
      path.delete(value);
    }
  }

  private object(value: StarlarkObject): void {
    const element = (item: Value): void => this.value(item);
    if (value instanceof List) this.items("[", value.items, "]", element);
    else if (value instanceof Tuple) this.items("(", value.items, value.size === 1 ? ",)" : ")", element);
    else if (value instanceof StarlarkSet) {
      if (value.size === 0) this.text.add("set()");
      else this.items("set([", value.elements(), "])", element);
    } else if (value instanceof Dict) {
      this.items("{", value.entries(), "}", ([key, item]) => {
        this.value(key);
        this.text.add(": ");
        this.value(item);
      });
    } else if (value instanceof Struct) {
      this.items(`${value.type}(`, value.attrNames(), ")", (name) => {
        this.text.add(`${name} = `);
        this.value(value.attr(name) ?? null);
      });
    } else if (value instanceof ElementView) {
      this.value(value.source.receiver);
      this.text.add(`.${value.source.method}()`);
    } else this.text.add(describe(value));
  }

  private items<T>(open: string, items: Iterable<T>, close: string, each: (item: T) => void): void {
    this.text.add(open);
    let isFirst = true;
    for (const item of items) {
      if (this.text.length > this.enough) break;
      if (!isFirst) this.text.add(", ");
      isFirst = false;
      each(item);
    }
    this.text.add(close);
  }
}
