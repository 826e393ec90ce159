import type { UseQueryResult } from "@tanstack/react-query";
import { useApi } from "@/api/index.ts";
import type { InputSchema } from "./tool-fields.ts";

export interface Definition {
  name: string;
  builtin: boolean;
  source: { file: string; line: number };
  sourceLine?: string | null;
  description?: string;
  tools?: string[];
  model?: string;
  usage?: string;
  capabilities?: string[];
  readOnly?: boolean;
  on?: string | string[];
  skill?: string;
  schedule?: string;
  globs?: string[];
  whenToUse?: string;
  systemPrompt?: string;
  prompt?: string;
  content?: string;
  shellCommand?: string;
  inputSchema?: InputSchema;
}

export interface Diagnostic {
  file: string;
  line: number;
  formatted: string;
}

export type DefinitionKind =
  "tools" | "prompts" | "subagents" | "roles" | "skills" | "triggers" | "hooks" | "mcpServers" | "rules";

/** The parts of a workspace's description that the pages show. */
export interface Workspace extends Record<DefinitionKind, Definition[]> {
  skills: (Definition & { description: string; usage: string })[];
  errors: Diagnostic[];
  warnings: Diagnostic[];
}

export function useWorkspace(repositoryId: string | null): UseQueryResult<Workspace> {
  return useApi(repositoryId && `/repositories/${repositoryId}/workspace`);
}
