export class ApiError extends Error {
  /** 0 when the server could not be reached. */
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.name = "ApiError";
    this.status = status;
    this.code = code;
  }
}

export type QueryValues = Record<string, string | number | boolean | null | undefined>;

/** Leaves out empty values. */
export function withQuery(path: string, values: QueryValues = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values))
    if (value !== undefined && value !== null && value !== "") query.set(name, String(value));
  const text = query.toString();
  return text ? `${path}?${text}` : path;
}

async function request<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  const response = await fetch(`/api${path}`, {
    method,
    ...(body !== undefined && {
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    }),
  }).catch(() => {
    throw new ApiError(0, "unreachable", "The server cannot be reached. Check that it is running.");
  });
  const answer: unknown = await response.json().catch(() => null);
  if (response.ok) return answer as Answer;
  const error = (answer as { error?: { code: string; message: string } } | null)?.error;
  throw new ApiError(
    response.status,
    error?.code ?? "unknown",
    error?.message ?? `The server answered with status ${response.status}.`,
  );
}

/** Paths start after `/api`. */
export const api = {
  get: <Answer>(path: string, query?: QueryValues): Promise<Answer> => request("GET", withQuery(path, query)),
  post: <Answer = unknown>(path: string, body: unknown = {}): Promise<Answer> => request("POST", path, body),
  put: <Answer = unknown>(path: string, body: unknown): Promise<Answer> => request("PUT", path, body),
  patch: <Answer = unknown>(path: string, body: unknown): Promise<Answer> => request("PATCH", path, body),
  delete: <Answer = unknown>(path: string): Promise<Answer> => request("DELETE", path),
};
