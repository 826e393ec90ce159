import { execFile } from "node:child_process";
import { promisify } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import type { ScriptedServer } from "@rbs/agent/testing";

export const BARE_SYSTEM = "You are the bare loop.";

/** The baseline: the SDK, `sh -c` on the host, and nothing stored. */
export async function runBareLoop(server: ScriptedServer, prompt: string, cwd: string): Promise<void> {
  const client = new Anthropic({ apiKey: server.apiKey, baseURL: server.url });
  const tools: Anthropic.Tool[] = [
    {
      name: "run_terminal_command",
      input_schema: { type: "object", properties: { command: { type: "string" } } },
    },
  ];
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: prompt }];
  for (;;) {
    const request = { model: "claude-opus-5-6", max_tokens: 32_000, system: BARE_SYSTEM, tools, messages };
    const { content } = await client.messages.stream(request).finalMessage();
    const results: Anthropic.ToolResultBlockParam[] = [];
    for (const block of content) {
      if (block.type !== "tool_use") continue;
      const { command } = block.input as { command: string };
      const { stdout } = await promisify(execFile)("sh", ["-c", command], { cwd });
      results.push({ type: "tool_result", tool_use_id: block.id, content: stdout || "done" });
    }
    if (results.length === 0) return;
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
}
