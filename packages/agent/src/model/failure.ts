import { APIError } from "@anthropic-ai/sdk";
import { ModelError } from "./model-error.ts";

export interface PassingFailure {
  reason: string;
  rateLimited: boolean;
  retryAfterMs: number | null;
}

export interface FailureContext {
  model: string;
  /** The setting to check when the API refuses the login. */
  loginHint: string;
}

/** An `error` event in a started stream has a type, but no status. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  overloaded_error: 529,
};

const TOO_LONG =
  /(prompt|input) is too long|exceeds? (the )?(model's )?context|context (window|length|limit)|too many (messages|images)|at most [\d,]+ (messages|images)/i;
const FOREIGN_THINKING =
  /bound to a different conversation|invalid .?signature.? in .?thinking|thinking.*cannot be modified/i;
const MAX_QUOTE_CHARS = 600;

function retryAfterMs(headers: Headers | undefined): number | null {
  const milliseconds = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  if (milliseconds >= 0) return milliseconds;
  const value = headers?.get("retry-after")?.trim();
  if (!value) return null;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(wait) ? null : Math.max(0, wait);
}

function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause instanceof Error && rootCause(error.cause)) || error.message;
}

function refusal(status: number, said: string, { model, loginHint }: FailureContext): ModelError {
  if (status === 401 || status === 403)
    return new ModelError(
      "auth",
      `The model API refused the login (${status}: ${said}). Check ${loginHint}.`,
    );
  if (status === 413 || TOO_LONG.test(said))
    return new ModelError(
      "context_too_long",
      `The conversation is too long for ${model} (${said}). Shorten it, or start a new session.`,
    );
  if (FOREIGN_THINKING.test(said))
    return new ModelError(
      "thinking_mismatch",
      `The model API refused earlier thinking (${said}). Send the conversation without it.`,
    );
  if (status === 404)
    return new ModelError(
      "bad_request",
      `The model API does not know ${model} (404: ${said}). Check RBS_MODEL, the role's model and ANTHROPIC_BASE_URL.`,
    );
  const wayOut = /retention/i.test(said)
    ? "Turn on 30-day data retention for the organisation, or set RBS_MODEL=claude-opus-5-5."
    : "Mend what it names, or set RBS_MODEL to another model.";
  return new ModelError(
    "bad_request",
    `The model API refused the request to ${model} (${status}: ${said}). ${wayOut}`,
  );
}

/** Decides whether an attempt is worth repeating. */
export function classifyFailure(error: unknown, context: FailureContext): ModelError | PassingFailure {
  if (error instanceof ModelError) return error;
  if (!(error instanceof APIError) || (error.status === undefined && error.error === undefined))
    return { reason: `The connection failed: ${rootCause(error)}`, rateLimited: false, retryAfterMs: null };

  const status: number = error.status ?? STATUS_OF_TYPE[error.type ?? ""] ?? 500;
  const said = (error.apiMessage ?? error.message).slice(0, MAX_QUOTE_CHARS);
  if (
    status === 402 ||
    error.errorCode?.endsWith("spend_limit_reached") ||
    /credit balance is too low|specified .*usage limits/i.test(said)
  )
    return new ModelError(
      "spend_limit",
      `The account has reached its spending limit (${said}). Raise it with the model's provider, then send a message to go on.`,
    );

  const advice = error.status === undefined ? null : error.headers?.get("x-should-retry");
  const passing = advice ? advice === "true" : status >= 500 || [408, 409, 429].includes(status);
  if (!passing && (status >= 500 || status === 429))
    return new ModelError(
      "unavailable",
      `The model API failed and advises against a retry (${status}: ${said}). Try again later.`,
    );
  if (!passing) return refusal(status, said, context);
  const label = status === 429 ? "Rate limited" : status === 529 ? "The API is overloaded" : "The API failed";
  return {
    reason: `${label} (${status}: ${said})`,
    rateLimited: status === 429,
    retryAfterMs: retryAfterMs(error.headers),
  };
}
