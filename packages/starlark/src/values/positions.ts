import { EvaluationError } from "../errors.ts";
import { expectInt } from "./expect.ts";
import type { Value } from "./value.ts";

/** A negative index counts from the end; the result is kept between `low` and `high`. */
export function clampIndex(index: number, length: number, low = 0, high = length): number {
  return Math.max(low, Math.min(index < 0 ? index + length : index, high));
}

/** The position of an element that must exist. */
export function elementIndex(value: Value, length: number, type: string): number {
  const index = expectInt(value, `${type} index`);
  if (index < -length || index >= length)
    throw new EvaluationError(
      `index ${index} out of range: the ${type} has ${length} element${length === 1 ? "" : "s"}`,
    );
  return index < 0 ? index + length : index;
}

/** The optional `start` and `end` of a method such as `find`. */
export function window(
  { start = null, end = null }: { start: Value | undefined; end: Value | undefined },
  length: number,
  method: string,
): [number, number] {
  return [
    start === null ? 0 : clampIndex(expectInt(start, `${method}: start`), length),
    end === null ? length : clampIndex(expectInt(end, `${method}: end`), length),
  ];
}
