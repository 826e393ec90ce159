import { defineTool } from "@rbs/agent";
import { z } from "zod";
import { answerFor, verdictOf } from "../agents/ask.ts";
import type { CallContext, RuntimeTool } from "../feature.ts";

export const submitPlan: RuntimeTool = defineTool({
  name: "submit_plan",
  description: "Have a person approve your plan. Until one does, your files are read-only.",
  effect: "other",
  input: z.object({ plan: z.string().trim().min(1).describe("The steps, in Markdown") }),
  async run({ plan }, { agent, callId }: CallContext) {
    const answer = await answerFor(agent, { callId, kind: "plan", text: plan, options: [] });
    const next = answer.approved ? "You may now change files." : "Submit a better plan.";
    return { output: `${verdictOf(answer)}\n${next}` };
  },
});
