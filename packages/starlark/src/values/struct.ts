import { chargeCollection } from "../limits.ts";
import { StarlarkObject, type Value } from "./value.ts";

/** An immutable record. With a type name of its own, it serves as a host module. */
export class Struct extends StarlarkObject {
  readonly fields: ReadonlyMap<string, Value>;

  constructor(
    fields: Record<string, Value> | ReadonlyMap<string, Value>,
    readonly type: string = "struct",
  ) {
    super();
    this.fields = new Map(fields instanceof Map ? fields : Object.entries(fields));
    chargeCollection(this.fields.size + 4);
  }

  override attr(name: string): Value | undefined {
    return this.fields.get(name);
  }

  override attrNames(): string[] {
    return [...this.fields.keys()].sort();
  }

  override children(): Iterable<Value> {
    return this.fields.values();
  }
}
