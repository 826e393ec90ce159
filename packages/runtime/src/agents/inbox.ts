import type { Inbox } from "@rbs/agent";
import type { EventOf, Sender } from "@rbs/protocol";

type Message = EventOf<"message.sent">;

/** More than this waits for the step after. */
const STEP_LENGTH = 400_000;

/** No text can open or close a message, so none can pose as another sender. */
function defuse(text: string): string {
  return text.replace(/<(?=[\s\p{Cf}]*\/?[\s\p{Cf}]*message\b)/giu, "&lt;");
}

function attributesOf(from: Sender): string {
  if (from.kind === "person") return `from="person" name="${from.person.name.replace(/["<>&\r\n]/g, " ")}"`;
  return from.kind === "agent" ? `from="agent" name="${from.agentId}"` : 'from="system"';
}

export function renderMessage({ from, kind, text }: Pick<Message, "from" | "kind" | "text">): string {
  return `<message ${attributesOf(from)} kind="${kind}">\n${defuse(text)}\n</message>`;
}

/** An agent's very first message is its job, and stands bare. */
export function inboxOf(unread: Message[], isFirst: boolean): Inbox {
  const inbox: Inbox = { delivers: [], text: [], images: [] };
  let length = 0;
  for (const message of unread) {
    length += message.text.length;
    if (length > STEP_LENGTH && inbox.text.length > 0) break;
    inbox.text.push(isFirst && inbox.text.length === 0 ? defuse(message.text) : renderMessage(message));
    inbox.delivers.push(message.seq);
    inbox.images.push(...(message.images ?? []));
  }
  return inbox;
}
