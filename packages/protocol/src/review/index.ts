export * from "./overview.ts";
export * from "./timeline.ts";
export * from "./usage.ts";
