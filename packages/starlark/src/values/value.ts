import { EvaluationError } from "../errors.ts";

/** None, bool, int, float, string, and everything else. */
export type Value = null | boolean | bigint | number | string | StarlarkObject;

export type Globals = ReadonlyMap<string, Value>;

/** Starlark code reaches an object only through these members, never through its JavaScript properties. */
export abstract class StarlarkObject {
  abstract readonly type: string;
  frozen = false;

  attr(_name: string): Value | undefined {
    return undefined;
  }

  attrNames(): string[] {
    return [];
  }

  /** The values that are frozen along with this one. */
  children(): Iterable<Value> {
    return [];
  }
}

export abstract class Collection extends StarlarkObject {
  /** How many loops are running over it. */
  iterators = 0;
  abstract get size(): number;
  abstract elements(): Iterable<Value>;

  checkMutable(action: string): void {
    if (this.frozen) throw new EvaluationError(`cannot ${action} frozen ${this.type}`);
    if (this.iterators > 0) throw new EvaluationError(`cannot ${action} ${this.type} during iteration`);
  }
}

export function typeOf(value: Value): string {
  switch (typeof value) {
    case "boolean":
      return "bool";
    case "bigint":
      return "int";
    case "number":
      return "float";
    case "string":
      return "string";
    default:
      return value === null ? "NoneType" : value.type;
  }
}

export function isNumber(value: Value): value is bigint | number {
  return typeof value === "bigint" || typeof value === "number";
}

export function truth(value: Value): boolean {
  if (value instanceof Collection) return value.size > 0;
  return typeof value === "number" ? value !== 0 : Boolean(value);
}

/** Makes a value, and all that it reaches, immutable. */
export function freeze<T extends Value>(root: T): T {
  const pending: Value[] = [root];
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    if (!(value instanceof StarlarkObject) || value.frozen) continue;
    value.frozen = true;
    for (const child of value.children()) if (typeof child === "object") pending.push(child);
  }
  return root;
}
