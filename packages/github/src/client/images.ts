import { visibleLines } from "../text/incoming.ts";
import { optional } from "./faults.ts";
import { webUrlOf } from "./hosts.ts";
import type { RepositoryApi } from "./octokit.ts";

export const MAX_IMAGES = 10;
/** GitHub's own limit for an uploaded image. */
const MAX_IMAGE_BYTES = 10 * 2 ** 20;
const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 15_000;

/** Where github.com keeps uploads. Not its image proxy, which fetches from anywhere. */
const UPLOAD_HOSTS = [
  "user-images.githubusercontent.com",
  "private-user-images.githubusercontent.com",
  "raw.githubusercontent.com",
  "objects.githubusercontent.com",
  "github-production-user-asset-6210df.s3.amazonaws.com",
];
const UPLOAD_PATH = /^\/(user-attachments|storage\/user|user|[^/]+\/[^/]+\/assets)\//;
const IMAGE =
  /!\[[^\]\n]{0,500}\]\(\s{0,9}<?([^\s)>]{1,2000})|<img\b[^>]{0,500}?\ssrc\s?=\s?["']?([^\s"'>]{1,2000})/gi;

export function imageUrlsIn(markdown: string): string[] {
  const prose = visibleLines(markdown).flatMap(({ text, isCode }) => (isCode ? [] : [text]));
  return [...prose.join("\n").matchAll(IMAGE)].map((found) =>
    (found[1] ?? found[2] ?? "").replaceAll("&amp;", "&"),
  );
}

export function isGithubsOwn(address: string, apiUrl: string): boolean {
  if (!URL.canParse(address)) return false;
  const [url, web] = [new URL(address), new URL(webUrlOf(apiUrl))];
  const others = web.host === "github.com" ? UPLOAD_HOSTS : [`media.${web.host}`];
  return url.protocol === web.protocol && url.username === "" && [web.host, ...others].includes(url.host);
}

/** Null when it is elsewhere, too large or not to be had. Each redirect is judged like the first address. */
export async function fetchImage({ apiUrl, token }: RepositoryApi, address: string): Promise<Buffer | null> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let next = address;
  for (let hops = 0; hops <= MAX_REDIRECTS && isGithubsOwn(next, apiUrl); hops++) {
    const url = new URL(next);
    // The token opens uploads only: it could also read files that the issue's author may not.
    const isUpload = UPLOAD_PATH.test(url.pathname) && url.host.endsWith(new URL(webUrlOf(apiUrl)).host);
    const headers: Record<string, string> = isUpload ? { authorization: `token ${token}` } : {};
    const response = await fetch(url, { headers, redirect: "manual", signal }).catch(() => null);
    if (response?.ok) return readUpToLimit(response).catch(() => null);
    await response?.body?.cancel();
    const location = response?.headers.get("location");
    if (!location || !URL.canParse(location, next)) return null;
    next = new URL(location, next).href;
  }
  return null;
}

async function readUpToLimit({ body }: Response): Promise<Buffer | null> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_IMAGE_BYTES) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** An App's token does not open a private repository's uploads, but the rendered text links to signed copies. */
export async function signedImageUrls({ octokit, at }: RepositoryApi, number: number): Promise<string[]> {
  const rendered = { ...at, issue_number: number, mediaType: { format: "html" } };
  const issue = await optional(octokit.rest.issues.get(rendered));
  const comments = await optional(octokit.rest.issues.listComments({ ...rendered, per_page: 100 }));
  const texts = [issue?.data, ...(Array.isArray(comments?.data) ? comments.data : [])];
  return texts.flatMap((text) => imageUrlsIn(text?.body_html ?? ""));
}
