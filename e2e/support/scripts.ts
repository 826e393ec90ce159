import type { Script, ScriptedReply } from "@rbs/agent/testing";

/** Each agent is known by a piece of its first message, and gives its replies in order, then the last one again. */
export function byPrompt(agents: Record<string, (ScriptedReply | Script)[]>): Script {
  return (request) => {
    const replies = Object.entries(agents).find(([piece]) => request.firstUserText.includes(piece))?.[1];
    const reply = replies?.[request.turn] ?? replies?.at(-1);
    if (reply === undefined) throw new Error(`No replies for: ${request.firstUserText}`);
    return typeof reply === "function" ? reply(request) : reply;
  };
}

export interface Gate {
  open(): void;
  /** A reply that the model gives only once the gate is open. */
  hold(reply: ScriptedReply): Script;
}

export function gate(): Gate {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, hold: (reply) => () => opened.then(() => reply) };
}
