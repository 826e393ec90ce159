import { EvaluationError } from "../errors.ts";
import { chargeCollection, chargeGrowth } from "../limits.ts";
import { Collection, type Value } from "./value.ts";

export abstract class Sequence extends Collection {
  constructor(public items: Value[] = []) {
    super();
    chargeCollection(items.length);
  }

  get size(): number {
    return this.items.length;
  }

  elements(): Iterable<Value> {
    return this.items;
  }

  override children(): Iterable<Value> {
    return this.items;
  }
}

export class Tuple extends Sequence {
  readonly type = "tuple";
}

export class List extends Sequence {
  readonly type = "list";

  append(value: Value): void {
    this.checkMutable("append to");
    chargeGrowth(this.size + 1, 1);
    this.items.push(value);
  }

  extend(values: readonly Value[]): void {
    this.checkMutable("extend");
    chargeGrowth(this.size + values.length, values.length);
    for (const value of values) this.items.push(value);
  }
}

export class Range extends Collection {
  readonly type = "range";
  readonly length: bigint;

  constructor(
    readonly start: bigint,
    readonly stop: bigint,
    readonly step: bigint,
  ) {
    super();
    chargeCollection(4);
    const [span, stride] = step > 0n ? [stop - start, step] : [start - stop, -step];
    this.length = span > 0n ? (span - 1n) / stride + 1n : 0n;
    if ([start, stop, step].some((bound) => BigInt.asIntN(65, bound) !== bound))
      throw new EvaluationError("range: a bound is out of range (over 64 bits)");
  }

  get size(): number {
    return Number(this.length);
  }

  at(index: number): bigint {
    return this.start + BigInt(index) * this.step;
  }

  has(value: bigint): boolean {
    const offset = value - this.start;
    return offset % this.step === 0n && offset / this.step >= 0n && offset / this.step < this.length;
  }

  *elements(): Iterable<Value> {
    for (let left = this.size, value = this.start; left > 0; left--, value += this.step) yield value;
  }
}

/** Each character of `data` is one byte, so string operations serve for bytes too. */
export class Bytes extends Collection {
  readonly type = "bytes";

  constructor(readonly data: string) {
    super();
  }

  static encode(text: string): Bytes {
    return new Bytes(Buffer.from(text, "utf8").toString("latin1"));
  }

  decode(): string {
    return Buffer.from(this.data, "latin1").toString("utf8");
  }

  get size(): number {
    return this.data.length;
  }

  elements(): Iterable<Value> {
    throw new EvaluationError("bytes value is not iterable: use .elems()");
  }
}

/** What `elems()` and its kin return. `source` is how it prints. */
export class ElementView extends Sequence {
  constructor(
    readonly type: string,
    readonly source: { receiver: Value; method: string },
    items: Value[],
  ) {
    super(items);
  }
}
