import { EvaluationError } from "../errors.ts";
import type { Name } from "../syntax/tree.ts";
import type { Value } from "../values/value.ts";
import type { Frame } from "./thread.ts";

export function read({ binding, name, at }: Name, frame: Frame): Value {
  if ("value" in binding) return binding.value;
  const scope = frame.scope.outer(binding.depth);
  const value = scope.slots[binding.slot];
  if (value === undefined) {
    frame.at = at;
    throw new EvaluationError(
      `${scope.parent ? "local" : "global"} variable "${name}" referenced before assignment`,
    );
  }
  if (scope.unshared[binding.slot]) scope.unshared[binding.slot] = false;
  return value;
}

/** Assignment always binds in the frame's own scope. */
export function write({ binding }: Name, value: Value, { scope }: Frame): void {
  if (!("slot" in binding)) return;
  scope.slots[binding.slot] = value;
  if (scope.unshared[binding.slot]) scope.unshared[binding.slot] = false;
}
