import { chargeBytes, chargeGrowth } from "../limits.ts";
import { type HashKey, hashKey } from "./hash-key.ts";
import { Collection, type Value } from "./value.ts";

const BYTES_PER_TABLE = 256;
const BYTES_PER_ENTRY = 80;

/** What dicts and sets share: keys in insertion order. */
export abstract class Table extends Collection {
  private readonly slots = new Map<HashKey, [Value, Value]>();
  // Kept between calls: a fresh iterator would step over every earlier deletion again.
  private front: Iterator<[HashKey, [Value, Value]]> | undefined;

  constructor(entries: Iterable<readonly [Value, Value]> = []) {
    super();
    chargeBytes(BYTES_PER_TABLE);
    for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.slots.size;
  }

  has(key: Value): boolean {
    return this.slots.has(hashKey(key));
  }

  get(key: Value): Value | undefined {
    return this.slots.get(hashKey(key))?.[1];
  }

  set(key: Value, value: Value): void {
    this.checkMutable("insert into");
    const hash = hashKey(key);
    const slot = this.slots.get(hash);
    if (slot) {
      slot[1] = value;
      return;
    }
    chargeGrowth(this.size + 1, 1);
    chargeBytes(BYTES_PER_ENTRY + (typeof hash === "string" && hash !== key ? 2 * hash.length : 0));
    this.slots.set(hash, [key, value]);
  }

  /** Returns the value that the key had. */
  delete(key: Value): Value | undefined {
    this.checkMutable("delete from");
    const hash = hashKey(key);
    const value = this.slots.get(hash)?.[1];
    this.slots.delete(hash);
    return value;
  }

  /** Removes and returns the oldest entry. */
  shift(): [Value, Value] | undefined {
    this.checkMutable("delete from");
    if (this.size === 0) return undefined;
    this.front ??= this.slots.entries();
    const [hash, entry] = this.front.next().value as [HashKey, [Value, Value]];
    this.slots.delete(hash);
    return entry;
  }

  clear(): void {
    this.checkMutable("clear");
    this.slots.clear();
  }

  entries(): Iterable<readonly [Value, Value]> {
    return this.slots.values();
  }

  *elements(): Iterable<Value> {
    for (const [key] of this.slots.values()) yield key;
  }

  override *children(): Iterable<Value> {
    for (const entry of this.slots.values()) yield* entry;
  }
}

export class Dict extends Table {
  readonly type = "dict";
}

export class StarlarkSet extends Table {
  readonly type = "set";

  static of(elements: Iterable<Value>): StarlarkSet {
    const set = new StarlarkSet();
    for (const element of elements) set.set(element, null);
    return set;
  }
}
