import { type Diagnostics, placeText } from "../diagnostics.ts";
import type { Workspace } from "../types.ts";

export const KIND_NAMES = {
  tools: "tool",
  prompts: "prompt",
  subagents: "subagent",
  roles: "role",
  skills: "skill",
  triggers: "trigger",
  hooks: "hook",
  mcpServers: "MCP server",
} as const;

export type Kind = keyof typeof KIND_NAMES;
export type DefinitionOf<K extends Kind> = Workspace[K][number];

const MAX_DEFINITIONS = 20_000;
const MAX_SIZE = 32_000_000;

/** The definitions of one load. Each kind has names of its own. */
export class Registry {
  private readonly byKind = new Map<Kind, Map<string, DefinitionOf<Kind>>>();
  private count = 0;
  private size = 0;

  constructor(private readonly diagnostics: Diagnostics) {}

  /** The evaluator cannot see what definitions keep: one long text can be used by thousands of them. */
  charge(characters: number): void {
    this.size += characters;
    if (this.size > MAX_SIZE)
      throw new Error("the workspace's definitions have together passed their size limit");
  }

  countDefinition(): void {
    if (++this.count > MAX_DEFINITIONS)
      throw new Error(`a workspace may make ${MAX_DEFINITIONS} definitions`);
  }

  add<K extends Kind>(kind: K, definition: DefinitionOf<K>): void {
    const definitions = this.byKind.get(kind) ?? new Map<string, DefinitionOf<Kind>>();
    this.byKind.set(kind, definitions);
    const { name, source, builtin } = definition;
    const earlier = definitions.get(name);
    if (!earlier || earlier.builtin) definitions.set(name, definition);
    else if (!builtin) {
      const places = `${placeText(earlier.source)} and ${placeText(source)}`;
      this.diagnostics.error(
        source,
        `The ${KIND_NAMES[kind]} "${name}" is defined twice: at ${places}. Rename one.`,
      );
    }
  }

  all<K extends Kind>(kind: K): DefinitionOf<K>[] {
    return [...(this.byKind.get(kind)?.values() ?? [])] as DefinitionOf<K>[];
  }
}
