import { chargeBytes } from "../limits.ts";
import { type Arguments, Callable, type CallContext, type Task } from "./callable.ts";
import type { Tuple } from "./sequences.ts";
import { Signature } from "./signature.ts";
import type { Dict } from "./tables.ts";
import type { Value } from "./value.ts";

type ParameterName<P> = P extends "*" | "/"
  ? never
  : P extends `*${infer Rest}`
    ? ParameterName<Rest>
    : P extends `${infer Name}?`
      ? Name
      : P;

type ParameterValue<P> = P extends `**${string}`
  ? Dict
  : P extends `*${string}`
    ? Tuple
    : P extends `${string}?`
      ? Value | undefined
      : Value;

/** The arguments of a builtin, by name, typed from its parameter list. */
export type Bound<P extends readonly string[]> = { [K in P[number] as ParameterName<K>]: ParameterValue<K> };

// biome-ignore lint/suspicious/noConfusingVoidType: a body that returns nothing gives None
type Result = Value | undefined | void;
type Outcome = Result | Promise<Result> | Task;

type Body = (args: Record<string, Value | undefined>, call: CallContext, receiver: Value) => Outcome;

export class Builtin extends Callable {
  readonly type = "builtin_function_or_method";

  constructor(
    readonly name: string,
    private readonly signature: Signature,
    private readonly body: Body,
    readonly receiver: Value = null,
  ) {
    super();
  }

  boundTo(receiver: Value): Builtin {
    return new Builtin(this.name, this.signature, this.body, receiver);
  }

  override children(): Iterable<Value> {
    return [this.receiver];
  }

  *call(args: Arguments, caller: CallContext): Task {
    const values = this.signature.bind(this.name, args);
    const bound: Record<string, Value | undefined> = {};
    for (const [index, name] of this.signature.names.entries()) bound[name] = values[index];
    const outcome = this.body(bound, caller, this.receiver);
    if (outcome instanceof Promise) {
      const result = ((yield outcome) ?? null) as Value;
      // It was made while no meter was running.
      if (typeof result === "string") chargeBytes(2 * result.length);
      return result;
    }
    if (typeof outcome === "object" && outcome !== null && Symbol.iterator in outcome)
      return (yield outcome) as Value;
    return outcome ?? null;
  }
}

/** Defines a function for Starlark code to call. See Signature for how parameters are written. */
export function builtin<const P extends readonly string[]>(
  name: string,
  parameters: P,
  body: (args: Bound<P>, call: CallContext) => Outcome,
): Builtin {
  return new Builtin(name, new Signature(parameters), body as unknown as Body);
}

export type Methods = ReadonlyMap<string, Builtin>;

type DefineMethod<Self> = <const P extends readonly string[]>(
  name: string,
  parameters: P,
  body: (self: Self, args: Bound<P>) => Outcome,
) => void;

/** An empty method table for one type, and the function that adds to it. */
export function methodTable<Self extends Value>(): [Methods, DefineMethod<Self>] {
  const methods = new Map<string, Builtin>();
  const define: DefineMethod<Self> = (name, parameters, body) => {
    const positionalOnly = parameters.some((parameter) => parameter === "/" || parameter.startsWith("*"));
    const signature = new Signature(positionalOnly ? parameters : [...parameters, "/"]);
    const run: Body = (args, _call, self) => body(self as Self, args as Bound<typeof parameters>);
    methods.set(name, new Builtin(name, signature, run));
  };
  return [methods, define];
}
