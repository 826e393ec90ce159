export * from "./memory.ts";
export * from "./repositories.ts";
export * from "./sessions.ts";
export type * from "./socket.ts";
