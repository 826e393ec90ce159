import { Refusal } from "@rbs/protocol";
import type { WebSettings } from "../settings.ts";

/**
 * A browser adds the login cookie to requests that other pages make, also those on another port of this
 * host. It always marks them, though, so a request with neither header comes from no foreign page.
 */
export function checkOrigin(
  web: WebSettings,
  headers: Headers,
  { allowLinks }: { allowLinks: boolean },
): void {
  const origin = headers.get("origin");
  const site = headers.get("sec-fetch-site");
  const ours =
    origin === null
      ? allowLinks || site === null || site === "same-origin" || site === "none"
      : isOwnOrigin(web, headers, origin);
  if (ours) return;
  throw new Refusal(
    "forbidden",
    `Requests from ${origin ?? "another site"} are refused. If that is this dashboard's address, set RBS_URL to it.`,
  );
}

function isOwnOrigin({ publicOrigin }: WebSettings, headers: Headers, origin: string): boolean {
  if (origin === publicOrigin) return true;
  if (!URL.canParse(origin)) return false;
  const { host } = new URL(origin);
  // With the public address's host but not its scheme, it is a page that anyone on the way could have written.
  if (publicOrigin && new URL(publicOrigin).host === host) return false;
  return host === headers.get("host")?.toLowerCase();
}

export function linkOrigin(web: WebSettings, headers: Headers): string {
  const origin = headers.get("origin");
  if (web.publicOrigin) return web.publicOrigin;
  return origin && isOwnOrigin(web, headers, origin) ? origin : `http://${headers.get("host")}`;
}

/** Only the entries that our own proxies added to `X-Forwarded-For` count: a client can write the rest. */
export function clientAddress({ proxyHops }: WebSettings, headers: Headers, peer = "unknown"): string {
  const forwarded = proxyHops > 0 ? headers.get("x-forwarded-for")?.split(",").at(-proxyHops) : undefined;
  return (forwarded?.trim().slice(0, 64) || peer).replace(/^::ffff:/, "");
}
