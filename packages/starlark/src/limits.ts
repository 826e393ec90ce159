import { EvaluationError } from "./errors.ts";

/** What one module, or one call from the host, may use. */
export interface Limits {
  steps: number;
  /** Bytes allocated in all, whether or not they are still in use. */
  memoryBytes: number;
  /** Time spent computing. Waiting for the host is not counted. */
  timeMs: number;
  fileBytes: number;
  callDepth: number;
}

const MIB = 1024 * 1024;

export const DEFAULT_LIMITS: Readonly<Limits> = {
  steps: 10_000_000,
  memoryBytes: 256 * MIB,
  timeMs: 10_000,
  fileBytes: MIB,
  callDepth: 200,
};

// These are fixed: they bound the JavaScript stack, and the work of an operation that cannot pause.
export const MAX_NESTING = 200;
export const MAX_STRING_LENGTH = 16 * MIB;
export const MAX_ELEMENTS = 1_000_000;
export const MAX_INT_BITS = 65_536;
const MAX_STEPS_WITHOUT_PAUSE = 2_000_000;

const STEPS_PER_CLOCK_READING = 500;
const CHARACTERS_PER_STEP = 64;
const BYTES_PER_ELEMENT = 32;
const BYTES_PER_OBJECT = 64;

export type Usage = Pick<Limits, "steps" | "memoryBytes" | "timeMs">;

export class Meter {
  private steps = 0;
  private bytes = 0;
  private stepsAtCheckpoint = 0;
  private spentMs = 0;

  constructor(readonly limits: Limits) {}

  /** Whether the evaluator should let the scheduler look at the clock. */
  get due(): boolean {
    return this.steps - this.stepsAtCheckpoint > STEPS_PER_CLOCK_READING;
  }

  get usage(): Usage {
    // A refused operation was charged but never ran.
    const { steps, memoryBytes } = this.limits;
    return {
      steps: Math.min(this.steps, steps),
      memoryBytes: Math.min(this.bytes, memoryBytes),
      timeMs: this.spentMs,
    };
  }

  step(count: number): void {
    this.steps += count;
    if (this.steps > this.limits.steps)
      throw new EvaluationError(`step limit exceeded: more than ${grouped(this.limits.steps)} steps`);
    if (this.steps - this.stepsAtCheckpoint > MAX_STEPS_WITHOUT_PAUSE)
      throw new EvaluationError(
        `step limit exceeded: more than ${grouped(MAX_STEPS_WITHOUT_PAUSE)} in one operation`,
      );
  }

  allocate(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > this.limits.memoryBytes)
      throw new EvaluationError(
        `memory limit exceeded: more than ${grouped(this.limits.memoryBytes)} bytes allocated`,
      );
  }

  checkpoint(elapsedMs: number): void {
    this.stepsAtCheckpoint = this.steps;
    this.spentMs += elapsedMs;
  }

  checkTime(): void {
    if (this.spentMs > this.limits.timeMs)
      throw new EvaluationError(
        `time limit exceeded: more than ${grouped(this.limits.timeMs)} ms of computing`,
      );
  }
}

// Set only during a synchronous stretch of evaluation, so concurrent runs never see each other's meter.
let active: Meter | undefined;

export function metered<T>(meter: Meter, work: () => T): T {
  const outer = active;
  active = meter;
  try {
    return work();
  } finally {
    active = outer;
  }
}

export function pauseIsDue(): boolean {
  return active?.due ?? false;
}

export function chargeSteps(count: number): void {
  active?.step(count);
}

export function chargeBytes(bytes: number): void {
  active?.allocate(bytes);
}

/** For reading `length` characters. */
export function chargeScan(length: number): void {
  active?.step(Math.floor(length / CHARACTERS_PER_STEP));
}

/** For a string of `length` characters, `added` of which take new memory. */
export function chargeString(length: number, added = length): void {
  if (length > MAX_STRING_LENGTH)
    throw new EvaluationError(
      `memory limit exceeded: a string may hold ${grouped(MAX_STRING_LENGTH)} characters`,
    );
  chargeBytes(2 * added + 16);
  chargeScan(added);
}

/** For a collection growing by `added` elements to `length`. */
export function chargeGrowth(length: number, added: number): void {
  if (length > MAX_ELEMENTS)
    throw new EvaluationError(
      `memory limit exceeded: a collection may hold ${grouped(MAX_ELEMENTS)} elements`,
    );
  chargeBytes(BYTES_PER_ELEMENT * added);
  chargeSteps(added >> 2);
}

/** For a new collection of `length` elements. */
export function chargeCollection(length: number): void {
  chargeGrowth(length, length);
  chargeBytes(BYTES_PER_OBJECT);
}

export function chargeInt(bits: number): void {
  if (bits > MAX_INT_BITS)
    throw new EvaluationError(`memory limit exceeded: an int may hold ${grouped(MAX_INT_BITS)} bits`);
  chargeBytes(bits / 8);
  chargeSteps(bits >> 6);
}

export function checkDataDepth(depth: number): void {
  if (depth > MAX_NESTING)
    throw new EvaluationError(
      `nesting limit exceeded: a value contains itself or is over ${MAX_NESTING} levels deep`,
    );
}

export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
