import { EvaluationError } from "../errors.ts";
import { chargeCollection, chargeScan, chargeSteps, chargeString } from "../limits.ts";
import { methodTable } from "../values/builtin.ts";
import { expectBool, expectElements, expectInt, expectString, expectStrings } from "../values/expect.ts";
import { window } from "../values/positions.ts";
import { brief } from "../values/repr.ts";
import { type Bytes, ElementView, List, Tuple } from "../values/sequences.ts";
import { joinText } from "../values/text-builder.ts";
import type { Value } from "../values/value.ts";
import { formatBraces } from "./formatting.ts";
import { splitAt, splitLines, splitWords, strip } from "./splitting.ts";
import { search, searchBackwards } from "./text-search.ts";

const [stringMethods, define] = methodTable<string>();
const [bytesMethods, defineOnBytes] = methodTable<Bytes>();

export { bytesMethods, stringMethods };

/** A count of replacements or splits, where none or a negative one means all. */
function limitOf(count: Value | undefined, what: string): number {
  const limit = count === undefined || count === null ? -1 : expectInt(count, what);
  return limit < 0 ? Infinity : limit;
}

function separatorOf(value: Value, method: string): string {
  const separator = expectString(value, `${method}: separator`);
  if (separator === "") throw new EvaluationError(`${method}: empty separator`);
  return separator;
}

function codePoints(text: string): string[] {
  chargeCollection(text.length);
  return [...text];
}

// Searching

for (const method of ["find", "rfind", "index", "rindex"]) {
  define(method, ["sub", "start?", "end?"], (text, args) => {
    const needle = expectString(args.sub, `${method}: sub`);
    const [start, end] = window(args, text.length, method);
    const part = text.slice(start, end);
    const found =
      start > end ? -1 : method.startsWith("r") ? searchBackwards(part, needle) : search(part, needle);
    if (found >= 0) return BigInt(start + found);
    if (method.endsWith("index"))
      throw new EvaluationError(`${method}: substring ${brief(needle)} not found`);
    return -1n;
  });
}

define("count", ["sub", "start?", "end?"], (text, args) => {
  const needle = expectString(args.sub, "count: sub");
  const part = text.slice(...window(args, text.length, "count"));
  if (needle === "") return BigInt(codePoints(part).length + 1);
  let count = 0n;
  for (let at = search(part, needle); at >= 0; at = search(part, needle, at + needle.length)) {
    chargeSteps(1);
    count++;
  }
  return count;
});

for (const method of ["startswith", "endswith"]) {
  define(method, ["affix", "start?", "end?"], (text, args) => {
    const affixes =
      args.affix instanceof Tuple ? expectStrings(args.affix, method) : [expectString(args.affix, method)];
    const part = text.slice(...window(args, text.length, method));
    chargeSteps(affixes.length);
    return affixes.some((affix) => {
      chargeScan(affix.length);
      return method === "startswith" ? part.startsWith(affix) : part.endsWith(affix);
    });
  });
}

// Cutting and joining

for (const method of ["split", "rsplit"]) {
  define(method, ["/", "sep?", "maxsplit?"], (text, { sep = null, maxsplit }) => {
    const limit = limitOf(maxsplit, `${method}: maxsplit`);
    const fromRight = method === "rsplit";
    if (sep === null) return new List(splitWords(text, limit, fromRight));
    return new List(splitAt(text, separatorOf(sep, method), limit, fromRight));
  });
}

define("splitlines", ["/", "keepends?"], (text, { keepends = false }) => {
  return new List(splitLines(text, expectBool(keepends, "splitlines: keepends")));
});

for (const method of ["partition", "rpartition"]) {
  define(method, ["sep"], (text, { sep }) => {
    const fromRight = method === "rpartition";
    const [before = "", after] = splitAt(text, separatorOf(sep, method), 1, fromRight);
    if (after !== undefined) return new Tuple([before, sep, after]);
    return new Tuple(fromRight ? ["", "", text] : [text, "", ""]);
  });
}

for (const method of ["strip", "lstrip", "rstrip"]) {
  define(method, ["cutset?"], (text, { cutset = null }) => {
    const ends = { left: method !== "rstrip", right: method !== "lstrip" };
    return strip(text, cutset === null ? undefined : expectString(cutset, method), ends);
  });
}

define("removeprefix", ["prefix"], (text, args) => {
  const prefix = expectString(args.prefix, "removeprefix");
  chargeScan(prefix.length);
  return text.startsWith(prefix) ? text.slice(prefix.length) : text;
});

define("removesuffix", ["suffix"], (text, args) => {
  const suffix = expectString(args.suffix, "removesuffix");
  chargeScan(suffix.length);
  return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
});

define("join", ["iterable"], (separator, { iterable }) => {
  const parts = expectElements(iterable, "join").map((item, index) =>
    expectString(item, `join: element ${index}`),
  );
  return joinText(parts, separator);
});

define("replace", ["old", "new", "count?"], (text, args) => {
  const old = expectString(args.old, "replace: old");
  const replacement = expectString(args.new, "replace: new");
  const limit = limitOf(args.count, "replace: count");
  if (old !== "") return joinText(splitAt(text, old, limit), replacement);
  const gaps = ["", ...codePoints(text), ""];
  return joinText(gaps.slice(0, limit + 1), replacement) + gaps.slice(limit + 1).join("");
});

define("format", ["*args", "**kwargs"], (text, { args, kwargs }) => formatBraces(text, args.items, kwargs));

// Case and character classes

const CASE_CHANGES: Record<string, (text: string) => string> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  capitalize,
  title: (text) => text.replace(/\p{L}+/gu, capitalize),
};

/** Digraphs such as ǆ have a title case, ǅ, that is neither their upper nor their lower case. */
const TITLE_DIGRAPHS = new Map([..."ǅǈǋǲ"].map((title) => [title.toLowerCase(), title]));

function capitalize(text: string): string {
  chargeSteps(2);
  const [first = ""] = text;
  return (
    (TITLE_DIGRAPHS.get(first.toLowerCase()) ?? first.toUpperCase()) + text.slice(first.length).toLowerCase()
  );
}

for (const [method, change] of Object.entries(CASE_CHANGES)) {
  define(method, [], (text) => {
    chargeString(text.length);
    const changed = change(text);
    // Some letters grow: ß becomes SS.
    chargeString(changed.length, Math.max(0, changed.length - text.length));
    return changed;
  });
}

/** For each test: what the string must contain, and what it must not. */
const CHARACTER_TESTS: Record<string, [RegExp, RegExp]> = {
  isalnum: [/./su, /[^\p{L}\p{Nd}]/u],
  isalpha: [/./su, /\P{L}/u],
  isdigit: [/./su, /\P{Nd}/u],
  isspace: [/./su, /\P{White_Space}/u],
  islower: [/\p{Ll}/u, /[\p{Lu}\p{Lt}]/u],
  isupper: [/\p{Lu}/u, /[\p{Ll}\p{Lt}]/u],
  istitle: [/[\p{Lu}\p{Lt}]/u, /\p{LC}[\p{Lu}\p{Lt}]|(?:^|\P{LC})\p{Ll}|[ǄǇǊǱ]/u],
};

for (const [method, [required, forbidden]] of Object.entries(CHARACTER_TESTS)) {
  define(method, [], (text) => {
    chargeScan(4 * text.length);
    return required.test(text) && !forbidden.test(text);
  });
}

// Elements

function codeUnits(text: string): string[] {
  chargeCollection(text.length);
  return text.split("");
}

const ordinal = (char: string): bigint => BigInt(char.codePointAt(0) ?? 0);

const VIEWS: Record<string, (text: string) => Value[]> = {
  elems: codeUnits,
  elem_ords: (text) => codeUnits(text).map(ordinal),
  codepoints: codePoints,
  codepoint_ords: (text) => codePoints(text).map(ordinal),
};

for (const [method, elements] of Object.entries(VIEWS))
  define(
    method,
    [],
    (receiver) => new ElementView(`string.${method}`, { receiver, method }, elements(receiver)),
  );

defineOnBytes("elems", [], (receiver) => {
  return new ElementView("bytes.elems", { receiver, method: "elems" }, codeUnits(receiver.data).map(ordinal));
});
