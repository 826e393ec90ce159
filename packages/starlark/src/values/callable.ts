import { EvaluationError, type Position, type StackFrame } from "../errors.ts";
import { StarlarkObject, typeOf, type Value } from "./value.ts";

/**
 * Evaluation in progress. It yields to the scheduler nothing (a chance to pause), a promise to wait for,
 * or another task to run first, and is resumed with the result.
 */
export interface Task<T = Value>
  extends Generator<undefined | Promise<unknown> | Task<unknown>, T, unknown> {}

export interface Arguments {
  positional: readonly Value[];
  named: ReadonlyMap<string, Value>;
}

export const NO_NAMES: ReadonlyMap<string, Value> = new Map();

/** What a builtin knows about its caller. */
export interface CallContext {
  readonly position: Position;
  /** Outermost call first. */
  readonly stack: StackFrame[];
  readonly signal: AbortSignal | undefined;
  /** Whatever the host passed as `context` for this run. */
  readonly context: unknown;
  print(text: string): void;
}

export abstract class Callable extends StarlarkObject {
  abstract readonly name: string;
  abstract call(args: Arguments, caller: CallContext): Task;
}

/** Stands in for a name that the host does not know, such as another tool's build rule. */
export class Unknown extends Callable {
  readonly type = "unknown";

  constructor(
    readonly name: string,
    private readonly onCall?: (name: string, call: CallContext) => void,
  ) {
    super();
  }

  override attr(name: string): Value {
    return new Unknown(`${this.name}.${name}`.slice(0, 200), this.onCall);
  }

  // biome-ignore lint/correctness/useYield: every call is a task, and this one never has to wait
  *call(_args: Arguments, caller: CallContext): Task {
    this.onCall?.(this.name, caller);
    return this;
  }
}

export function callValue(callee: Value, args: Arguments, caller: CallContext): Task {
  if (!(callee instanceof Callable)) throw new EvaluationError(`${typeOf(callee)} value is not callable`);
  return callee.call(args, caller);
}
