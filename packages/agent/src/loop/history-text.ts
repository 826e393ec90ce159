import type { ContentBlock, Message } from "../model/index.ts";

/** A history as plain text, which can be cut anywhere and still make a valid request. */
export function historyText(messages: readonly Message[]): string {
  return messages
    .filter(({ content }) => content.length > 0)
    .map(({ role, content }) => `[${role}]\n${contentText(content)}`)
    .join("\n\n");
}

function contentText(content: Message["content"]): string {
  return typeof content === "string" ? content : content.map(blockText).filter(Boolean).join("\n");
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return String(block.text);
    case "tool_use":
      return `[call ${block.name}] ${JSON.stringify(block.input)}`;
    case "tool_result":
      return `[${block.is_error ? "error" : "result"}] ${contentText(block.content as Message["content"])}`;
    case "image":
      return "[an image]";
    default:
      return "";
  }
}
