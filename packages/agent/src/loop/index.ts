export { SUMMARY_REQUEST } from "./compaction.ts";
export { Conversation, type Due, type ImageSource, imagesOf } from "./conversation.ts";
export { runAgent } from "./loop.ts";
export * from "./run.ts";
