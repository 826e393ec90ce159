export * from "./environment.ts";
export * from "./memory.ts";
export * from "./people.ts";
export * from "./repositories.ts";
export * from "./review.ts";
export * from "./sessions.ts";
export type * from "./socket.ts";
export * from "./status.ts";
export * from "./workspace.ts";
