export type RefusalCode = "invalid" | "not_found" | "conflict" | "forbidden" | "unavailable";

/** A request that cannot be met. Its message gives the fault and the way out, to a person or a model. */
export class Refusal extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.name = "Refusal";
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
