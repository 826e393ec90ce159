/** Bad input. The message is written for the model or the person who gave it. */
export class MemoryError extends Error {
  override name = "MemoryError";
}
