export type ModelErrorKind =
  "auth" | "context_too_long" | "thinking_mismatch" | "spend_limit" | "bad_request" | "unavailable";

/** A failure that sending the same request again will not mend. */
export class ModelError extends Error {
  override readonly name = "ModelError";
  readonly kind: ModelErrorKind;

  constructor(kind: ModelErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}
