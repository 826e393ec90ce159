import { defineTool } from "@rbs/agent";
import { z } from "zod";
import { answerFor, verdictOf } from "../agents/ask.ts";
import type { CallContext, RuntimeTool } from "../feature.ts";

export const askUser: RuntimeTool = defineTool({
  name: "ask_user",
  description:
    "Ask a person something that only they can decide. You sleep until they answer, which may take hours.",
  effect: "other",
  input: z.object({ question: z.string().trim().min(1), options: z.array(z.string()).max(20).optional() }),
  async run({ question, options = [] }, { agent, callId }: CallContext) {
    const answer = await answerFor(agent, { callId, kind: "question", text: question, options });
    return answer.approved
      ? { output: answer.text || "(an empty answer)" }
      : { output: verdictOf(answer), isError: true };
  },
});
