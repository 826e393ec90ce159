import { EvaluationError } from "../errors.ts";
import { chargeSteps } from "../limits.ts";
import { methodTable } from "../values/builtin.ts";
import { expectIterable } from "../values/expect.ts";
import { missingKey } from "../values/repr.ts";
import { StarlarkSet } from "../values/tables.ts";
import type { Value } from "../values/value.ts";

const [setMethods, define] = methodTable<StarlarkSet>();

export { setMethods };

/** Applies `|`, `&`, `-` or `^` to `set` itself. */
export function combineInto(set: StarlarkSet, operator: string, other: StarlarkSet): StarlarkSet {
  set.checkMutable("update");
  for (const element of [...(operator === "&" ? set : other).elements()]) {
    if (operator === "&") {
      if (!other.has(element)) set.delete(element);
    } else if (operator === "-" || (operator === "^" && set.has(element))) set.delete(element);
    else set.set(element, null);
  }
  return set;
}

function toSet(value: Value, method: string): StarlarkSet {
  return value instanceof StarlarkSet ? value : StarlarkSet.of(expectIterable(value, method));
}

function countShared(set: StarlarkSet, other: StarlarkSet): number {
  return [...set.elements()].filter((element) => other.has(element)).length;
}

const COMBINATIONS = [
  ["|", "union", "update"],
  ["&", "intersection", "intersection_update"],
  ["-", "difference", "difference_update"],
  ["^", "symmetric_difference", "symmetric_difference_update"],
] as const;

for (const [operator, copying, inPlace] of COMBINATIONS) {
  for (const method of [copying, inPlace]) {
    define(method, ["*others"], (set, { others }) => {
      if (operator === "^" && others.size !== 1)
        throw new EvaluationError(`${method}: got ${others.size} arguments, want 1`);
      const result = method === inPlace ? set : StarlarkSet.of(set.elements());
      result.checkMutable("update");
      chargeSteps(others.size);
      for (const other of others.items) combineInto(result, operator, toSet(other, method));
      return method === inPlace ? null : result;
    });
  }
}

define("add", ["x"], (set, { x }) => set.set(x, null));

define("clear", [], (set) => set.clear());

define("discard", ["x"], (set, { x }) => set.delete(x));

define("remove", ["x"], (set, { x }) => {
  if (set.delete(x) === undefined) throw missingKey(set, x);
});

define("pop", [], (set) => {
  const entry = set.shift();
  if (!entry) throw new EvaluationError("pop: empty set");
  return entry[0];
});

define("isdisjoint", ["x"], (set, { x }) => countShared(set, toSet(x, "isdisjoint")) === 0);

define("issubset", ["x"], (set, { x }) => countShared(set, toSet(x, "issubset")) === set.size);

define("issuperset", ["x"], (set, { x }) => {
  const other = toSet(x, "issuperset");
  return countShared(other, set) === other.size;
});
