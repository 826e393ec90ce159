export * from "./client.ts";
export * from "./queries.ts";
export * from "./requests.ts";
