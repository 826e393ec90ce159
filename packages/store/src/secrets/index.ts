export * from "./environment-tests.ts";
export * from "./secrets.ts";
