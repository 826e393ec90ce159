export * from "./repositories.ts";
export * from "./start-trees.ts";
export * from "./workspace-sources.ts";
