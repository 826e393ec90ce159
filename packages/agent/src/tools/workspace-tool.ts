import { StringDecoder } from "node:string_decoder";
import type { ToolDefinition } from "../model/types.ts";
import { finishResult } from "./define-tool.ts";
import { cleanSchema } from "./json-schema.ts";
import { MAX_OUTPUT_CHARS, truncate } from "./truncate.ts";
import type { SandboxContext, Tool, ToolEffect } from "./types.ts";

export interface WorkspaceToolLike extends ToolDefinition {
  run(
    input: unknown,
    context: Pick<SandboxContext, "sandbox" | "signal"> & { onOutput(chunk: Buffer): void },
  ): Promise<{ ok: boolean; output: string; data?: unknown }>;
}

async function cutAndKeep(output: string, { sandbox, signal }: SandboxContext): Promise<string> {
  if (output.length <= MAX_OUTPUT_CHARS) return output;
  const saved = await sandbox.exec('file=$(mktemp) && cat >"$file" && printf %s "$file"', {
    stdin: output,
    signal,
  });
  signal.throwIfAborted();
  return truncate(
    output,
    MAX_OUTPUT_CHARS,
    saved.exitCode === 0 ? `Read or search it in ${saved.stdout}` : undefined,
  );
}

/** A tool that a workspace defines may run any command, so by default it counts as a shell call. */
export function fromWorkspaceTool(
  tool: WorkspaceToolLike,
  effect: ToolEffect = "shell",
): Tool<SandboxContext> {
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: cleanSchema(tool.inputSchema),
    effect,
    async run(input, context) {
      const { sandbox, signal } = context;
      const decoder = new StringDecoder();
      const onOutput = (chunk: Buffer): void => context.onOutput(decoder.write(chunk));
      const { ok, output, data } = await tool.run(input, { sandbox, signal, onOutput });
      signal.throwIfAborted();
      return finishResult({ output: await cutAndKeep(output, context), data, ...(!ok && { isError: true }) });
    },
  };
}
