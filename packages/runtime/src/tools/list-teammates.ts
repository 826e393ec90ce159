import { defineTool } from "@rbs/agent";
import { type AgentView, hasUnmergedWork, members } from "@rbs/protocol";
import { z } from "zod";
import type { CallContext, RuntimeTool } from "../feature.ts";

function lineFor(agent: AgentView): string {
  const { id, role, state, detail, since } = agent;
  const work = hasUnmergedWork(agent) ? "; has unmerged changes" : "";
  return `${id}${role ? ` (${role})` : ""}: ${state} since ${since}${detail ? `: ${detail}` : ""}${work}`;
}

export const listTeammates: RuntimeTool = defineTool({
  name: "list_teammates",
  description:
    "See who is on the team and what each is doing. Do not call it to wait: end your turn instead.",
  effect: "other",
  input: z.object({}),
  run: (_input, { finish }: CallContext) => finish((tx) => members(tx.team).map(lineFor).join("\n")),
});
