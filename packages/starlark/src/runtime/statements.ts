import { EvaluationError } from "../errors.ts";
import { chargeString } from "../limits.ts";
import type { Expression, For, Name, Statement, Update } from "../syntax/tree.ts";
import type { Task } from "../values/callable.ts";
import { expectIterable } from "../values/expect.ts";
import { Collection, truth, typeOf, type Value } from "../values/value.ts";
import { getAttribute } from "./attributes.ts";
import { evaluate } from "./evaluator.ts";
import { getIndex, setIndex } from "./indexing.ts";
import { applyInPlace } from "./operators.ts";
import type { Frame } from "./thread.ts";
import { read, write } from "./variables.ts";

/** How a block ended; undefined if it ran to its end. */
type Exit = undefined | "break" | "continue" | { returned: Value };

export function* execute(statements: readonly Statement[], frame: Frame): Task<Exit> {
  for (const statement of statements) {
    frame.at = statement.at;
    frame.thread.meter.step(1);
    if (frame.thread.meter.due) yield;
    let exit: Exit;
    switch (statement.kind) {
      case "expression":
        yield* evaluate(statement.value, frame);
        break;
      case "assign":
        yield* assign(statement.target, yield* evaluate(statement.value, frame), frame);
        break;
      case "update":
        yield* update(statement, frame);
        break;
      case "return":
        return { returned: yield* evaluate(statement.value, frame) };
      case "break":
      case "continue":
        return statement.kind;
      case "if": {
        let chosen = statement.otherwise;
        for (const { condition, body } of statement.branches) {
          if (!truth(yield* evaluate(condition, frame))) continue;
          chosen = body;
          break;
        }
        exit = yield* execute(chosen, frame);
        break;
      }
      case "for":
        exit = yield* loop(statement, frame, () => execute(statement.body, frame));
        break;
    }
    if (exit) return exit;
  }
  return undefined;
}

/** Runs `body` once per element, for a `for` statement or clause. The collection is locked meanwhile. */
export function* loop(
  { target, iterable }: Pick<For, "target" | "iterable">,
  frame: Frame,
  body: () => Task<Exit>,
): Task<Exit> {
  const collection = yield* evaluate(iterable, frame);
  frame.at = iterable.at;
  const elements = expectIterable(collection, "for");
  if (collection instanceof Collection) collection.iterators++;
  try {
    for (const element of elements) {
      if (target.kind === "name") write(target, element, frame);
      else yield* assign(target, element, frame);
      const exit = yield* body();
      if (exit === "break") break;
      if (typeof exit === "object") return exit;
    }
  } finally {
    if (collection instanceof Collection) collection.iterators--;
  }
  return undefined;
}

function* assign(target: Expression, value: Value, frame: Frame): Task<void> {
  if (target.kind === "name") write(target, value, frame);
  else if (target.kind === "index") {
    const object = yield* evaluate(target.object, frame);
    const index = yield* evaluate(target.index, frame);
    frame.at = target.at;
    setIndex(object, index, value);
  } else if (target.kind === "dot") {
    const object = yield* evaluate(target.object, frame);
    frame.at = target.at;
    throw readOnlyField(object, target.name);
  } else if (target.kind === "list" || target.kind === "tuple") {
    frame.at = target.at;
    frame.thread.meter.step(target.items.length);
    const values = unpack(value, target.items.length);
    for (const [index, item] of target.items.entries()) yield* assign(item, values[index] ?? null, frame);
  }
}

function unpack(value: Value, count: number): Value[] {
  const elements = expectIterable(value, "cannot unpack");
  if (!(value instanceof Collection)) return new Array<Value>(count).fill(value);
  if (value.size === count) return [...elements];
  throw new EvaluationError(
    `too ${value.size > count ? "many" : "few"} values to unpack: got ${value.size}, want ${count}`,
  );
}

function readOnlyField(object: Value, name: string): EvaluationError {
  return new EvaluationError(
    `cannot set field .${name}: the fields of a ${typeOf(object)} cannot be assigned`,
  );
}

function* update(statement: Update, frame: Frame): Task<void> {
  const { target, operator, value, at } = statement;
  if (target.kind === "name") return yield* updateVariable(target, statement, frame);
  const object = yield* evaluate(target.object, frame);
  if (target.kind === "dot") {
    frame.at = target.at;
    getAttribute(object, target.name);
    throw readOnlyField(object, target.name);
  }
  const index = yield* evaluate(target.index, frame);
  frame.at = target.at;
  const left = getIndex(object, index);
  const right = yield* evaluate(value, frame);
  frame.at = at;
  setIndex(object, index, applyInPlace(operator, left, right));
}

function* updateVariable(target: Name, { operator, value, at }: Update, frame: Frame): Task<void> {
  const { unshared } = frame.scope;
  const slot = "slot" in target.binding ? target.binding.slot : 0;
  const wasUnshared = unshared[slot] ?? false;
  const left = read(target, frame);
  unshared[slot] = wasUnshared;
  const right = yield* evaluate(value, frame);
  frame.at = at;
  if (operator !== "+" || typeof left !== "string" || typeof right !== "string")
    return write(target, applyInPlace(operator, left, right), frame);
  // Building a report with `+=` must not be charged for the whole string at every line.
  const length = left.length + right.length;
  chargeString(length, unshared[slot] ? right.length : length);
  write(target, left + right, frame);
  unshared[slot] = true;
}
