export { compileGlob } from "@rbs/text";
export { STARTER_WORKSPACE } from "./builtins/starter.ts";
export { collectSources, isWorkspaceSource } from "./collect-sources.ts";
export { describeWorkspace, type WorkspaceDescription } from "./describe.ts";
export { dueMinutes, nextDue } from "./dsl/schedule.ts";
export { loadWorkspace } from "./load.ts";
export { comparableMcpUrl } from "./mcp/address.ts";
export type { McpOptions } from "./mcp/connection.ts";
export { connectMcpServers, type McpConnections } from "./mcp/servers.ts";
export { matchRole, type RoleMatch } from "./roles.ts";
export { fitRules, renderRules, rulesForPath, startingRules } from "./rules.ts";
export {
  expandSkill,
  fillSkill,
  findSkill,
  parseSkillCall,
  type SkillCall,
  type SkillExpansion,
} from "./skills.ts";
export { decodeSource, readWorkspaceSources } from "./sources.ts";
export { unknownNameMessage } from "./spelling.ts";
export { expandToolList, hooksFor } from "./tool-lists.ts";
export type * from "./types.ts";
