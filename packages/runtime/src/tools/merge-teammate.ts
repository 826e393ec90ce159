import { defineTool } from "@rbs/agent";
import { z } from "zod";
import type { CallContext, RuntimeTool } from "../feature.ts";
import { mergeTeammate } from "../merges/merge-teammate.ts";

export const mergeTeammateTool: RuntimeTool = defineTool({
  name: "merge_teammate",
  description:
    "Merge a teammate's changes into your files and the session's branch, after the repository's check has passed " +
    "on the merged files. A conflict or a failed check goes back to the teammate, and changes nothing of yours.",
  effect: "other",
  input: z.object({ name: z.string() }),
  run: ({ name }, { agent, callId, finish }: CallContext) => mergeTeammate(agent, name, [callId], finish),
});
