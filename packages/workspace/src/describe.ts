import type { Hook, Workspace, WorkspaceTool } from "./types.ts";

export interface WorkspaceDescription extends Omit<Workspace, "tools" | "hooks"> {
  tools: Omit<WorkspaceTool, "run">[];
  hooks: Omit<Hook, "run">[];
}

/** A copy as plain JSON: without functions, and without the keys of absent values. */
export function describeWorkspace(workspace: Workspace): WorkspaceDescription {
  return JSON.parse(JSON.stringify(workspace));
}
