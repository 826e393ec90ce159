export type * from "./adapter.ts";
export { catalogFacts, costOf, DEFAULT_MODELS } from "./catalog.ts";
export { clientFor } from "./client.ts";
export * from "./failure.ts";
export { OWN_SECTION, userMessage, withoutThinking } from "./messages.ts";
export { ModelError, type ModelErrorKind } from "./model-error.ts";
export { modelConnections, modelFetch } from "./model-fetch.ts";
export { estimateTokens } from "./tokens.ts";
export type * from "./types.ts";
