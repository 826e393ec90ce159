export * from "./database/index.ts";
export * from "./memory/index.ts";
export * from "./people/index.ts";
export * from "./repositories/index.ts";
export { isPassingFault, retrying } from "./retry.ts";
export * from "./secrets/index.ts";
export * from "./sessions/index.ts";
export * from "./settings.ts";
export * from "./workers/index.ts";
