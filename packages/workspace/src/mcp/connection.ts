import { Client, type FetchLike, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Sandbox } from "@rbs/sandbox";
import type { McpEndpoint, McpServer } from "../types.ts";
import { comparableMcpUrl } from "./address.ts";
import { SandboxTransport } from "./sandbox-transport.ts";

export interface McpOptions {
  /** Where stdio servers run. */
  sandbox: Sandbox;
  /** The addresses that an admin has allowed. The worker requests no other. */
  allowedUrls: readonly string[];
  /** Fill `${NAME}` in `headers` and `env`. */
  secrets?: Readonly<Record<string, string>>;
  /** Sends each request to an allowed address, and may add a login. */
  send?: FetchLike;
  signal?: AbortSignal;
}

export interface Connection {
  client: Client;
  /** What went wrong, preferring the server's own last words. */
  explain(error: unknown): string;
}

/** An older stdio server may ignore the question for its version, and is then greeted the older way. */
const PROBE_TIMEOUT_MS = 5000;

export async function connect(server: McpServer, options: McpOptions): Promise<Connection> {
  try {
    return await attempt(server, options, "auto");
  } catch (error) {
    if (server.endpoint.kind === "url" || options.signal?.aborted || !options.sandbox.alive) throw error;
    // Some older servers exit on that question instead.
    return attempt(server, options, "legacy");
  }
}

async function attempt(server: McpServer, options: McpOptions, mode: "auto" | "legacy"): Promise<Connection> {
  const timeout = server.timeoutSeconds * 1000;
  const transport = transportFor(server.endpoint, options);
  const isStdio = transport instanceof SandboxTransport;
  const client = new Client(
    { name: "rbs-teams", version: "1" },
    {
      versionNegotiation: {
        mode,
        probe: { timeoutMs: isStdio ? Math.min(PROBE_TIMEOUT_MS, timeout) : timeout },
      },
      // A server's schemas are untrusted, and their patterns would run on the worker.
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
    },
  );
  const explain = (error: unknown): string => (isStdio ? transport.ending : undefined) ?? messageOf(error);
  try {
    await client.connect(transport, { timeout, signal: options.signal });
    return { client, explain };
  } catch (error) {
    const cause = explain(error);
    await transport.close();
    throw new Error(cause);
  }
}

export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).slice(0, 2000);
}

function transportFor(
  endpoint: McpEndpoint,
  { sandbox, allowedUrls, secrets = {}, send = fetch }: McpOptions,
): SandboxTransport | StreamableHTTPClientTransport {
  if (endpoint.kind === "stdio") {
    const env = withSecrets(endpoint.env, secrets);
    return new SandboxTransport(() => sandbox.openProcess(endpoint.command, { env, cwd: endpoint.cwd }));
  }
  const allowed = new Set(allowedUrls.filter((url) => URL.canParse(url)).map(comparableMcpUrl));
  const check = (url: string | URL): void => {
    if (!allowed.has(comparableMcpUrl(url))) throw new Error(`an admin has not allowed the address ${url}`);
  };
  check(endpoint.url);
  return new StreamableHTTPClientTransport(new URL(endpoint.url), {
    requestInit: { headers: withSecrets(endpoint.headers, secrets) },
    // The SDK follows redirects through this function, so each hop is checked.
    fetch: async (url, init) => {
      check(url);
      return send(url, { ...init, redirect: "manual" });
    },
  });
}

function withSecrets(
  values: Record<string, string>,
  secrets: Readonly<Record<string, string>>,
): Record<string, string> {
  const secret = (_whole: string, name: string): string => {
    if (!Object.hasOwn(secrets, name)) throw new Error(`the repository has no secret named ${name}`);
    return secrets[name] ?? "";
  };
  return Object.fromEntries(
    Object.entries(values).map(([key, text]) => [key, text.replace(/\$\{(\w+)\}/g, secret)]),
  );
}
