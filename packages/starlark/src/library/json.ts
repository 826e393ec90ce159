import { EvaluationError } from "../errors.ts";
import { chargeInt, chargeSteps, chargeString, checkDataDepth } from "../limits.ts";
import { builtin } from "../values/builtin.ts";
import { expectString } from "../values/expect.ts";
import { repr } from "../values/repr.ts";
import { List } from "../values/sequences.ts";
import { Struct } from "../values/struct.ts";
import { Dict } from "../values/tables.ts";
import { TextBuilder } from "../values/text-builder.ts";
import { Collection, typeOf, type Value } from "../values/value.ts";

interface Layout {
  prefix: string;
  indent: string;
}

/** Keys keep their order, and ints their every digit. */
function encode(root: Value, layout?: Layout): string {
  const text = new TextBuilder();

  function breakLine(depth: number): void {
    if (!layout) return;
    text.add(`\n${layout.prefix}`);
    chargeString(layout.indent.length * depth, 0);
    text.add(layout.indent.repeat(depth));
  }

  function members<T>(brackets: string, items: Iterable<T>, depth: number, each: (item: T) => void): void {
    checkDataDepth(depth);
    text.add(brackets.charAt(0));
    let count = 0;
    for (const item of items) {
      if (count++ > 0) text.add(",");
      breakLine(depth + 1);
      each(item);
    }
    if (count > 0) breakLine(depth);
    text.add(brackets.charAt(1));
  }

  function write(value: Value, depth: number): void {
    if (value === null || typeof value === "boolean" || typeof value === "string")
      text.add(JSON.stringify(value));
    else if (typeof value === "bigint" || Number.isFinite(value)) text.add(repr(value));
    else if (value instanceof Dict || value instanceof Struct) {
      const entries: Iterable<readonly [Value, Value]> =
        value instanceof Dict ? value.entries() : value.fields;
      members("{}", entries, depth, ([key, item]) => {
        text.add(`${JSON.stringify(expectString(key, "json.encode: dict key"))}:${layout ? " " : ""}`);
        write(item, depth + 1);
      });
    } else if (value instanceof Collection)
      members("[]", value.elements(), depth, (item) => write(item, depth + 1));
    else
      throw new EvaluationError(
        `json.encode: cannot encode ${typeof value === "number" ? repr(value) : typeOf(value)}`,
      );
  }

  write(root, 0);
  return text.toString();
}

class InvalidJson extends EvaluationError {}

const SPACE = /[ \t\r\n]*/y;
const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/** Not JSON.parse: that rounds large ints, loses `1.0` and key order, and cannot be charged as it goes. */
function decode(text: string): Value {
  let offset = 0;
  const invalid = (wanted: string): never => {
    throw new InvalidJson(`json.decode: invalid JSON at offset ${offset}: want ${wanted}`);
  };

  function match(pattern: RegExp): string {
    pattern.lastIndex = offset;
    const found = pattern.exec(text)?.[0] ?? "";
    offset += found.length;
    return found;
  }

  function accept(char: string): boolean {
    match(SPACE);
    if (text[offset] !== char) return false;
    offset++;
    return true;
  }

  function restOfString(): string {
    let end = offset;
    while (end < text.length && text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
    try {
      const value = JSON.parse(text.slice(offset - 1, end + 1)) as string;
      offset = end + 1;
      return value;
    } catch {
      return invalid("a well-formed string");
    }
  }

  function members(closer: string, each: () => void): void {
    if (accept(closer)) return;
    do each();
    while (accept(","));
    if (!accept(closer)) invalid(`"," or "${closer}"`);
  }

  function scalar(): Value {
    const token = match(SCALAR) || invalid("a value");
    if (!/^-?\d+$/.test(token)) return JSON.parse(token) as Value;
    chargeInt(Math.floor(token.length * Math.log2(10)));
    return BigInt(token);
  }

  function read(depth: number): Value {
    checkDataDepth(depth);
    chargeSteps(2);
    if (accept('"')) return restOfString();
    if (accept("[")) {
      const list = new List();
      members("]", () => list.append(read(depth + 1)));
      return list;
    }
    if (!accept("{")) return scalar();
    const dict = new Dict();
    members("}", () => {
      const key = accept('"') ? restOfString() : invalid("a key in double quotes");
      dict.set(key, accept(":") ? read(depth + 1) : invalid('":"'));
    });
    return dict;
  }

  chargeString(text.length);
  match(/\uFEFF/y);
  const value = read(0);
  match(SPACE);
  return offset < text.length ? invalid("the end of the text") : value;
}

function layoutOf({ prefix = "", indent = "\t" }: Record<keyof Layout, Value | undefined>): Layout {
  return { prefix: expectString(prefix, "json: prefix"), indent: expectString(indent, "json: indent") };
}

export const JSON_MODULE = new Struct(
  {
    encode: builtin("json.encode", ["x", "/"], ({ x }) => encode(x)),
    encode_indent: builtin("json.encode_indent", ["x", "/", "*", "prefix?", "indent?"], (args) =>
      encode(args.x, layoutOf(args)),
    ),
    indent: builtin("json.indent", ["text", "/", "*", "prefix?", "indent?"], (args) =>
      encode(decode(expectString(args.text, "json.indent")), layoutOf(args)),
    ),
    decode: builtin("json.decode", ["text", "/", "default?"], (args) => {
      try {
        return decode(expectString(args.text, "json.decode"));
      } catch (error) {
        if (error instanceof InvalidJson && args.default !== undefined) return args.default;
        throw error;
      }
    }),
  },
  "json",
);
