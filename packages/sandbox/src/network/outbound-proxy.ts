import { once } from "node:events";
import { type Agent, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Socket } from "node:net";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import ipaddr from "ipaddr.js";
import type { Dispatcher } from "undici";
import { canonicalHost } from "./allowlist.ts";

type Environment = Record<string, string | undefined>;

const CONNECT_TIMEOUT_MS = 30_000;
const THIS_MACHINE = "localhost 127.0.0.0/8 ::1";

function read(env: Environment, name: string): string {
  return env[name.toLowerCase()]?.trim() || env[name]?.trim() || "";
}

/** One entry of `NO_PROXY`: a domain with its subdomains, an address, a range or `*`. The first two may have a port. */
function covers(entry: string, host: string, port: number): boolean {
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.process(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const bracketed = ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry;
  const [, name = "", onlyPort] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(bracketed) ?? [];
  const domain = canonicalHost(name);
  if (!domain || (onlyPort && Number(onlyPort) !== port)) return false;
  return host === domain || host.endsWith(`.${domain}`);
}

/** The company's proxy for this address, or null to connect directly. */
export function proxyFor(address: string | URL, env: Environment = process.env): URL | null {
  const url = new URL(address);
  const isSecure = url.protocol === "https:";
  const variable = isSecure ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = read(env, variable);
  if (!value) return null;
  const host = canonicalHost(url.hostname) ?? url.hostname;
  const port = Number(url.port || (isSecure ? 443 : 80));
  const direct = `${THIS_MACHINE} ${read(env, "NO_PROXY")}`.split(/[\s,]+/);
  if (direct.some((entry) => covers(entry, host, port))) return null;
  const proxy = value.includes("://") ? value : `http://${value}`;
  // The value is not quoted, since it may hold a password.
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy))
    throw new Error(
      `${variable} must be an http:// or https:// address, such as http://proxy.example.com:3128`,
    );
  return new URL(proxy);
}

/** For a request that is made with `node:http` or `node:https`. Undefined when it goes directly. */
export function proxyAgentFor(address: string | URL): Agent | undefined {
  const proxy = proxyFor(address);
  if (!proxy) return undefined;
  return new URL(address).protocol === "https:" ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
}

async function loadUndici(): Promise<typeof import("undici")> {
  // In the bundle, a CommonJS module that is loaded lazily has only a default export.
  return (await import("undici")).default as unknown as typeof import("undici");
}

/** Connections for `fetch` that go the way that `proxyFor` says. Each reads ahead by `highWaterMark` bytes. */
export async function outboundDispatcher(socket: { highWaterMark?: number } = {}): Promise<Dispatcher> {
  const { Agent, Pool, ProxyAgent } = await loadUndici();
  // undici passes these on to the socket, although its types do not name them.
  const connect: object = socket;
  const factory = (origin: string | URL, options: object): Dispatcher => {
    const proxy = proxyFor(origin);
    // Most proxies allow a tunnel only to port 443, so plain HTTP is sent to them as it is.
    return proxy ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false }) : new Pool(origin, options);
  };
  return new Agent({ factory, connect });
}

/** Sends every `fetch` of this process, its libraries' included, the way that `proxyFor` says. */
export async function routeFetchThroughProxy(): Promise<void> {
  if (!read(process.env, "HTTPS_PROXY") && !read(process.env, "HTTP_PROXY")) return;
  (await loadUndici()).setGlobalDispatcher(await outboundDispatcher());
}

/** `HOST:PORT`, as a URL or a CONNECT line writes it. */
export function authorityOf(host: string, port: number): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** A raw connection to `HOST:PORT` through the proxy. */
export async function tunnelThrough(proxy: URL, authority: string): Promise<Socket> {
  const login = Buffer.from(`${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`);
  const outgoing = (proxy.protocol === "https:" ? httpsRequest : httpRequest)(proxy.origin, {
    method: "CONNECT",
    path: authority,
    agent: false,
    // Otherwise the proxy's certificate would be checked against the `host` header.
    servername: ipaddr.isValid(canonicalHost(proxy.hostname) ?? "") ? "" : proxy.hostname,
    headers: {
      host: authority,
      ...(proxy.username && { "proxy-authorization": `Basic ${login.toString("base64")}` }),
    },
  }).on("error", () => {});
  try {
    const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
    const [{ statusCode }, socket, head] = await once(outgoing.end(), "connect", { signal });
    socket.on("error", () => {}).unshift(head);
    if (statusCode === 200) return socket;
    socket.destroy();
    throw new Error(`the proxy ${proxy.host} answered ${statusCode}`);
  } catch (error) {
    outgoing.destroy();
    throw error;
  }
}
