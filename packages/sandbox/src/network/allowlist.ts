import ipaddr from "ipaddr.js";
import { SandboxStartError } from "../errors.ts";
import type { Network } from "../types.ts";

export type Allowlist = Omit<Extract<Network, { mode: "allowlist" }>, "mode">;

export interface HostPattern {
  /** A host, `*.` and a domain, or `*`. */
  host: string;
  port?: number;
}

export type Verdict = { addresses: string[] } | { refusal: string };

/** One spelling for each host: lower case, Punycode, plain IP notation, no final dot or brackets. */
export function canonicalHost(host: string): string | undefined {
  if (/[\s/\\?#@*%]/.test(host) || !/^(\[.*\]|[^:]+)$/.test(host) || !URL.canParse(`http://${host}`))
    return undefined;
  return new URL(`http://${host}`).hostname.replace(/\.$/, "").replace(/^\[(.*)\]$/, "$1") || undefined;
}

/** Also takes a pasted address such as `https://Example.com/`. */
export function parseHostPattern(text: string): HostPattern {
  const [, wildcard = "", name = "", portText] =
    /^(?:https?:\/\/)?(\*\.)?(.+?)(?::(\d+))?\/?$/i.exec(text.trim()) ?? [];
  const host = name === "*" && !wildcard ? name : canonicalHost(name);
  const port = portText === undefined ? undefined : Number(portText);
  if (!host || (port !== undefined && (port < 1 || port > 65535)))
    throw new SandboxStartError(
      `${JSON.stringify(text)} cannot be in an allowlist. Write example.com, *.example.com or example.com:8443.`,
    );
  return { host: wildcard + host, port };
}

export function isListed(patterns: string[], host: string, port: number): boolean {
  return patterns.map(parseHostPattern).some((pattern) => {
    if (pattern.port !== undefined && pattern.port !== port) return false;
    return pattern.host.startsWith("*") ? host.endsWith(pattern.host.slice(1)) : host === pattern.host;
  });
}

/** False for loopback, private, link-local and all other special ranges, and for what is no address. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address.range() !== "unicast") return false;
  return address.kind() === "ipv4" || address.match(ipaddr.parseCIDR("2000::/3"));
}

/**
 * Looks a listed host up once; the caller connects to the addresses that were judged, so the name
 * cannot change in between. An unlisted name is not looked up: a DNS query could carry data out.
 */
export async function judge(
  allowlist: Allowlist,
  host: string,
  port: number,
  resolve: (host: string) => Promise<string[]>,
): Promise<Verdict> {
  const mayBePrivate = isListed(allowlist.privateHosts ?? [], host, port);
  if (!mayBePrivate && !isListed(allowlist.hosts, host, port))
    return { refusal: "it is not in the allowlist" };
  const addresses = ipaddr.isValid(host) ? [host] : await resolve(host);
  if (mayBePrivate || addresses.every(isPublicAddress)) return { addresses };
  return { refusal: "it has a private address, and is not listed as a private host" };
}
