/** The database cannot be used until a person acts. The message says how. */
export class DatabaseSetupError extends Error {
  override name = "DatabaseSetupError";
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function errorText(error: unknown): string {
  // A refused connection to a name with several addresses has a code and no message.
  return error instanceof Error ? error.message || (errorCode(error) ?? error.name) : String(error);
}
