import { AGENTS_SOURCE } from "./agents.ts";
import { TOOLS_SOURCE } from "./tools.ts";

export const TOOLS_MODULE = "@rbs//agent/tools.rbs";
/** Evaluated for every workspace, before its own files. */
export const AGENTS_MODULE = "@rbs//agent/agents.rbs";

export const STANDARD_MODULES: ReadonlyMap<string, string> = new Map([
  [TOOLS_MODULE, TOOLS_SOURCE],
  [AGENTS_MODULE, AGENTS_SOURCE],
]);
