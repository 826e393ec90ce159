import { defineTool } from "@rbs/agent";
import { MessageText, TeammateName } from "@rbs/protocol";
import type { Workspace } from "@rbs/workspace";
import { z } from "zod";
import { Suspended } from "../agents/interruptions.ts";
import type { CallContext, RuntimeTool } from "../feature.ts";
import { dailyTeamSizeStop, teamSizeStop } from "../team/budget.ts";
import { pauseItself } from "../team/controls.ts";
import { spawn } from "../team/spawn.ts";
import { asAgent, hasEnded, requireAgent } from "../team/states.ts";

export function spawnTeammateTool(workspace: Workspace): RuntimeTool {
  const roles = workspace.roles.map(
    ({ name, description, capabilities }) =>
      `- ${name}: ${description}${capabilities.length > 0 ? ` (${capabilities.join(", ")})` : ""}`,
  );
  return defineTool({
    name: "spawn_teammate",
    description: [
      "Start a teammate, who works at the same time as you on its own copy of your files. It knows only its prompt. " +
        "Its final text reaches you as a message.",
      `Roles, with their capabilities:\n${roles.join("\n")}`,
    ].join("\n\n"),
    effect: "other",
    input: z.object({
      name: TeammateName,
      prompt: MessageText.describe("Its whole job. The first line becomes the subject of its commit."),
      role: z.string().optional(),
      capabilities: z
        .array(z.string())
        .max(50)
        .optional()
        .describe("Without a role, picks the one that matches best"),
      needs_plan: z.boolean().optional().describe("A person must approve its plan before it may write"),
    }),
    async run({ needs_plan, ...request }, { agent, callId, finish }: CallContext) {
      const { journal, repository } = agent.member;
      const dailyStop = await dailyTeamSizeStop(agent.runtime.db, repository);
      let stop: string | null = null;
      try {
        return await finish((tx) => {
          stop = teamSizeStop(tx.team) ?? dailyStop;
          if (stop || hasEnded(requireAgent(tx.team, agent.id))) throw new Suspended();
          const { name, role, why } = spawn(
            tx,
            workspace,
            { ...request, needsPlan: needs_plan },
            asAgent(agent.id),
            callId,
          );
          return `Spawned ${name} with the role ${role}. ${why}\nIts report will reach you as a message.`;
        });
      } catch (error) {
        if (error instanceof Suspended)
          await journal.transact((tx) => pauseItself(tx, agent.id, "budget", stop ?? ""));
        throw error;
      }
    },
  });
}
