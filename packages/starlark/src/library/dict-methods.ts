import { EvaluationError } from "../errors.ts";
import { chargeSteps } from "../limits.ts";
import { methodTable } from "../values/builtin.ts";
import { expectIterable } from "../values/expect.ts";
import { missingKey } from "../values/repr.ts";
import { List, Tuple } from "../values/sequences.ts";
import { Dict } from "../values/tables.ts";
import { Collection, type Value } from "../values/value.ts";

const [dictMethods, define] = methodTable<Dict>();

export { dictMethods };

/** Inserts a dict's entries or an iterable's pairs, then the keyword arguments. */
export function updateDict(dict: Dict, pairs: Value | undefined, keywords: Dict, what: string): Dict {
  dict.checkMutable("insert into");
  if (pairs instanceof Dict) for (const [key, value] of pairs.entries()) dict.set(key, value);
  else if (pairs !== undefined) {
    let index = 0;
    for (const pair of expectIterable(pairs, what)) {
      const elements = expectIterable(pair, `${what}: element ${index}`);
      if (pair instanceof Collection && pair.size !== 2)
        throw new EvaluationError(`${what}: element ${index} has length ${pair.size}, want 2`);
      const [key = null, value = null] = elements;
      dict.set(key, value);
      index++;
    }
  }
  for (const [key, value] of keywords.entries()) dict.set(key, value);
  return dict;
}

define("clear", [], (dict) => dict.clear());

define("get", ["key", "/", "default?"], (dict, args) => {
  const value = dict.get(args.key);
  return value === undefined ? args.default : value;
});

define("items", [], (dict) => {
  chargeSteps(dict.size);
  return new List(Array.from(dict.entries(), (entry) => new Tuple([...entry])));
});

define("keys", [], (dict) => new List([...dict.elements()]));

define("values", [], (dict) => new List(Array.from(dict.entries(), ([, value]) => value)));

define("pop", ["key", "/", "default?"], (dict, args) => {
  const value = dict.delete(args.key);
  if (value !== undefined) return value;
  if (args.default === undefined) throw missingKey(dict, args.key);
  return args.default;
});

define("popitem", [], (dict) => {
  const entry = dict.shift();
  if (!entry) throw new EvaluationError("popitem: empty dict");
  return new Tuple(entry);
});

define("setdefault", ["key", "/", "default?"], (dict, args) => {
  if (!dict.has(args.key)) dict.set(args.key, args.default ?? null);
  return dict.get(args.key);
});

define("update", ["pairs?", "/", "**kwargs"], (dict, { pairs, kwargs }) => {
  updateDict(dict, pairs, kwargs, "update");
});
