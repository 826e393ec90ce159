import { messageOf, Refusal } from "@rbs/protocol";
import { HttpError } from "./errors.ts";

export const KILOBYTE = 1024;
export const MEGABYTE = 1024 * KILOBYTE;

/** Holds the longest message even when each character is escaped. */
export const DEFAULT_BODY_BYTES = 4 * MEGABYTE;
export const LOGIN_BODY_BYTES = 16 * KILOBYTE;
/** For a message with ten images in base64. */
export const IMAGES_BODY_BYTES = 72 * MEGABYTE;

/** Stops reading at the limit, whether or not the request declares its length. */
export async function readBody(request: Request, maxBytes: number): Promise<Buffer> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge(maxBytes);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Takes JSON whatever the content type says, with or without a BOM. No body counts as `{}`. */
export function parseJson(bytes: Buffer): unknown {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new Refusal("invalid", `The body is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

function tooLarge(maxBytes: number): HttpError {
  const limit = maxBytes >= MEGABYTE ? `${maxBytes / MEGABYTE} MB` : `${maxBytes / KILOBYTE} KB`;
  return new HttpError(413, "too_large", `The request is too large: this route takes up to ${limit}.`);
}
