import { EvaluationError } from "../errors.ts";
import { chargeCollection, chargeSteps, pauseIsDue } from "../limits.ts";
import { type Builtin, builtin } from "../values/builtin.ts";
import { type CallContext, callValue, NO_NAMES, type Task } from "../values/callable.ts";
import { compare } from "../values/compare.ts";
import { expectBigInt, expectBool, expectElements, expectIterable } from "../values/expect.ts";
import { charged } from "../values/numbers.ts";
import { List, Range, Tuple } from "../values/sequences.ts";
import { Collection, truth, type Value } from "../values/value.ts";

interface Keyed {
  key: Value;
  item: Value;
}

/** Pairs each element with its sort key. The key function may not change the collection. */
function* withKeys(collection: Value, keyOf: Value, what: string, call: CallContext): Task<Keyed[]> {
  const items = expectElements(collection, what);
  const keyed: Keyed[] = [];
  if (collection instanceof Collection) collection.iterators++;
  try {
    for (const item of items) {
      chargeSteps(1);
      if (pauseIsDue()) yield;
      const key =
        keyOf === null ? item : yield callValue(keyOf, { positional: [item], named: NO_NAMES }, call);
      keyed.push({ key: key as Value, item });
    }
  } finally {
    if (collection instanceof Collection) collection.iterators--;
  }
  return keyed;
}

/** A stable merge sort. The engine's own sort could not pause. */
function* sort(entries: Keyed[], direction: number): Task<Keyed[]> {
  let from = entries;
  for (let width = 1; width < from.length; width *= 2) {
    const merged: Keyed[] = [];
    for (let start = 0; start < from.length; start += 2 * width) {
      let [left, right] = [start, start + width];
      for (;;) {
        const a = left < start + width ? from[left] : undefined;
        const b = right < start + 2 * width ? from[right] : undefined;
        const next = a && b && direction * compare(a.key, b.key) > 0 ? b : (a ?? b);
        if (!next) break;
        merged.push(next);
        if (next === a) left++;
        else right++;
        chargeSteps(1);
        if (pauseIsDue()) yield;
      }
    }
    from = merged;
  }
  return from;
}

function extreme(name: string, direction: number): Builtin {
  return builtin(name, ["*args", "key?"], function* ({ args, key = null }, call): Task {
    if (args.size === 0) throw new EvaluationError(`${name}: needs at least one argument`);
    let best: Keyed | undefined;
    for (const entry of yield* withKeys(args.size === 1 ? (args.items[0] ?? null) : args, key, name, call))
      if (!best || direction * compare(entry.key, best.key) > 0) best = entry;
    if (!best) throw new EvaluationError(`${name}: the sequence is empty`);
    return best.item;
  });
}

function findTruth(name: string, wanted: boolean): Builtin {
  return builtin(name, ["x", "/"], ({ x }) => {
    for (const element of expectIterable(x, name)) {
      chargeSteps(1);
      if (truth(element) === wanted) return wanted;
    }
    return !wanted;
  });
}

function zip(collections: readonly Value[]): List {
  const iterators = collections.map((value, i) =>
    expectIterable(value, `zip: argument ${i + 1}`)[Symbol.iterator](),
  );
  const sizes = collections.map((value) => (value instanceof Collection ? value.size : 0));
  const length = sizes.reduce((a, b) => Math.min(a, b), sizes[0] ?? 0);
  chargeCollection(length);
  chargeSteps(length * iterators.length);
  return new List(
    Array.from({ length }, () => new Tuple(iterators.map((each) => each.next().value as Value))),
  );
}

/** The built-in functions that make or consume iterables. */
export const ITERATION: Builtin[] = [
  findTruth("all", false),
  findTruth("any", true),
  extreme("max", 1),
  extreme("min", -1),
  builtin("enumerate", ["x", "/", "start?"], ({ x, start = 0n }) => {
    const first = expectBigInt(start, "enumerate: start");
    const items = expectElements(x, "enumerate");
    chargeSteps(items.length);
    return new List(items.map((item, index) => new Tuple([charged(first + BigInt(index)), item])));
  }),
  builtin("range", ["start_or_stop", "stop?", "step?", "/"], ({ start_or_stop, stop, step = 1n }) => {
    const first = expectBigInt(start_or_stop, "range");
    if (step === 0n) throw new EvaluationError("range: step cannot be zero");
    if (stop === undefined) return new Range(0n, first, 1n);
    return new Range(first, expectBigInt(stop, "range: stop"), expectBigInt(step, "range: step"));
  }),
  builtin("reversed", ["x", "/"], ({ x }) => new List(expectElements(x, "reversed").reverse())),
  builtin(
    "sorted",
    ["x", "/", "key?", "reverse?"],
    function* ({ x, key = null, reverse = false }, call): Task {
      const direction = expectBool(reverse, "sorted: reverse") ? -1 : 1;
      const sorted = yield* sort(yield* withKeys(x, key, "sorted", call), direction);
      return new List(sorted.map(({ item }) => item));
    },
  ),
  builtin("zip", ["*iterables"], ({ iterables }) => zip(iterables.items)),
];
