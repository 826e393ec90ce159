import type { Tool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { isRecord } from "../attributes.ts";
import { diagnostic } from "../diagnostics.ts";
import { failure } from "../execution/body.ts";
import { unknownNameMessage } from "../spelling.ts";
import { entryNames } from "../tool-lists.ts";
import type { Diagnostic, McpServer, RunnableTool } from "../types.ts";
import type { Connection, McpOptions } from "./connection.ts";
import { mcpToolName, toObjectSchema, toToolResult } from "./tool-mapping.ts";

export interface McpConnections {
  tools: RunnableTool[];
  warnings: Diagnostic[];
  close(): Promise<void>;
}

const MAX_SERVERS = 32;
const MAX_TOOLS = 256;
const MAX_PAGES = 64;
const MAX_DESCRIPTION_LENGTH = 8000;

/** Looser than the SDK's own, by which one odd tool fails the whole list. */
const ToolPage = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const ListedTool = z.object({
  name: z.string(),
  description: z.string().nullish(),
  inputSchema: z.unknown(),
});
type ListedTool = z.infer<typeof ListedTool>;

/** A server or a tool that cannot be used becomes a warning, and the rest work. */
export async function connectMcpServers(
  servers: readonly McpServer[],
  options: McpOptions,
): Promise<McpConnections> {
  // The SDK is slow to load, and most repositories name no server.
  const { connect, messageOf } = await import("./connection.ts");
  const tools: RunnableTool[] = [];
  const warnings: Diagnostic[] = [];
  const connections: Connection[] = [];
  const warn = (server: McpServer, message: string): void => {
    warnings.push(diagnostic(server.source, `MCP server "${server.name}": ${message}`));
  };
  const listings = await Promise.allSettled(
    servers.map(async (server, index) => {
      if (index >= MAX_SERVERS) throw new Error(`a workspace may have ${MAX_SERVERS} servers`);
      const connection = await connect(server, options);
      connections.push(connection);
      return { connection, listed: await listTools(connection, server, options.signal) };
    }),
  );
  const taken = new Set<string>();
  for (const [index, listing] of listings.entries()) {
    const server = servers[index] as McpServer;
    if (listing.status === "rejected") {
      warn(server, `not connected: ${messageOf(listing.reason)}`);
      continue;
    }
    for (const listed of select(listing.value.listed, server, (message) => warn(server, message))) {
      try {
        const name = mcpToolName(server.name, listed.name, taken);
        tools.push(toRunnable(name, listed, server, listing.value.connection));
        taken.add(name);
      } catch (error) {
        warn(server, `the tool "${listed.name}" is left out: ${messageOf(error)}.`);
      }
    }
  }
  async function close(): Promise<void> {
    await Promise.allSettled(connections.map(({ client }) => client.close()));
  }
  return { tools, warnings, close };
}

async function listTools(
  { client, explain }: Connection,
  server: McpServer,
  signal?: AbortSignal,
): Promise<unknown[]> {
  let tools: unknown[] = [];
  let cursor: string | undefined;
  try {
    for (let pages = 0; pages === 0 || (cursor && pages < MAX_PAGES); pages++) {
      const options = { signal, timeout: server.timeoutSeconds * 1000 };
      const page = await client.request(
        { method: "tools/list", params: cursor ? { cursor } : {} },
        ToolPage,
        options,
      );
      tools = tools.concat(page.tools);
      cursor = page.nextCursor ?? undefined;
    }
  } catch (error) {
    throw new Error(explain(error));
  }
  return tools;
}

/** Sorted by name, so that the same server gives the same list whatever its order. */
function select(listed: unknown[], server: McpServer, warn: (message: string) => void): ListedTool[] {
  const valid = listed.flatMap((tool) => ListedTool.safeParse(tool).data ?? []);
  if (valid.length < listed.length) warn(`${listed.length - valid.length} malformed tools are left out.`);
  const byName = new Map(valid.map((tool) => [tool.name, tool]));
  for (const entry of server.tools ?? [])
    if (!entry.includes("*") && !byName.has(entry))
      warn(unknownNameMessage("tool", entry, [...byName.keys()]));
  const wanted = [...byName.values()]
    .filter(({ name }) => server.tools?.some((entry) => entryNames(entry, name)) ?? true)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  if (wanted.length > MAX_TOOLS)
    warn(`only ${MAX_TOOLS} of its ${wanted.length} tools are used. Choose with tools.`);
  return wanted.slice(0, MAX_TOOLS);
}

function toRunnable(
  name: string,
  listed: ListedTool,
  server: McpServer,
  connection: Connection,
): RunnableTool {
  const inputSchema = toObjectSchema(listed.inputSchema);
  const toolDefinition = { name: listed.name, inputSchema: listed.inputSchema } as Tool;
  return {
    name,
    description:
      listed.description?.slice(0, MAX_DESCRIPTION_LENGTH) || `${listed.name}, from ${server.name}.`,
    inputSchema,
    async run(input, { sandbox, signal }) {
      const given = input ?? {};
      if (!isRecord(given)) return failure(`${name} was not run. The input must be an object.`);
      const missing = inputSchema.required?.filter((key) => given[key] === undefined) ?? [];
      if (missing.length > 0) return failure(`${name} was not run. It needs: ${missing.join(", ")}.`);
      try {
        const options = { signal, toolDefinition, timeout: server.timeoutSeconds * 1000 };
        return toToolResult(
          await connection.client.callTool({ name: listed.name, arguments: given }, options),
        );
      } catch (error) {
        // Any call on a dead sandbox rejects with the error that the caller acts on.
        if (!sandbox.alive) await sandbox.stat(".");
        return failure(`The MCP server "${server.name}" failed: ${connection.explain(error)}`);
      }
    },
  };
}
