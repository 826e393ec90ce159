import { defineTool } from "@rbs/agent";
import { z } from "zod";
import type { CallContext, RuntimeTool } from "../feature.ts";
import { requireTeammate } from "../team/states.ts";
import { endAgent } from "../team/turns.ts";

export const stopTeammate: RuntimeTool = defineTool({
  name: "stop_teammate",
  description: "Stop a teammate at once. Its tasks are released, and its changes so far can still be merged.",
  effect: "other",
  input: z.object({ name: z.string() }),
  run: ({ name }, { finish }: CallContext) =>
    finish((tx) => {
      const { id } = requireTeammate(tx.team, name);
      endAgent(tx, id, { state: "stopped", detail: "Stopped by the lead", cause: "lead" });
      return `Stopped ${id}. A message from you restarts it.`;
    }),
});
