import { shellQuote } from "@rbs/sandbox";
import type { Definition, McpEndpoint, McpServer } from "../types.ts";
import type { Arguments } from "./arguments.ts";

export const MCP_PARAMETERS = [
  "command?",
  "url?",
  "args?",
  "env?",
  "cwd?",
  "headers?",
  "tools?",
  "timeout_seconds?",
] as const;

type Key = "command" | "url" | "args" | "env" | "cwd" | "headers" | "tools" | "timeout_seconds";

const DEFAULT_TIMEOUT_SECONDS = 60;

export function readMcpServer(args: Arguments<Key>, definition: Definition): McpServer {
  if (args.has("command") === args.has("url")) args.fail("give exactly one of command and url");
  return {
    ...definition,
    endpoint: args.has("url") ? urlEndpoint(args) : stdioEndpoint(args),
    tools: args.tools("tools"),
    timeoutSeconds: args.seconds("timeout_seconds", DEFAULT_TIMEOUT_SECONDS),
  };
}

function urlEndpoint(args: Arguments<Key>): McpEndpoint {
  for (const key of ["args", "env", "cwd"] as const)
    if (args.has(key)) args.fail(`${key} goes with command, not url`);
  const url = args.text("url").trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    args.fail("url must be an http:// or https:// address");
  return { kind: "url", url, headers: args.textDict("headers") };
}

function stdioEndpoint(args: Arguments<Key>): McpEndpoint {
  if (args.has("headers")) args.fail("headers goes with url, not command");
  const program = args.isText("command") ? [args.text("command")] : args.list("command").map(shellQuote);
  if (program.length === 0) args.fail("command is empty");
  const env = args.textDict("env");
  for (const name of Object.keys(env))
    if (!/^[A-Za-z_]\w*$/.test(name)) args.fail(`"${name}" in env is no variable's name`);
  const command = [...program, ...args.list("args").map(shellQuote)].join(" ");
  return { kind: "stdio", command, env, cwd: args.optionalText("cwd") };
}
