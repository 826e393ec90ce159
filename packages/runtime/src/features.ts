export { approvalsFeature } from "./policies/approvals.ts";
export { hooksFeature } from "./policies/hooks.ts";
export { mcpFeature } from "./policies/mcp.ts";
