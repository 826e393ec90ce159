export { environmentFeature } from "./environment/feature.ts";
export { githubFeature } from "./github/feature.ts";
export { memoryFeature } from "./memory/feature.ts";
export { operationsFeature } from "./operations/feature.ts";
export { approvalsFeature } from "./policies/approvals.ts";
export { hooksFeature } from "./policies/hooks.ts";
export { mcpFeature } from "./policies/mcp.ts";
export { indexingFeature } from "./review/indexing.ts";
