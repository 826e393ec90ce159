import { AgentFailure, type Run } from "@rbs/agent";
import { demoModel } from "../demo/index.ts";
import type { AgentRun } from "./agent-run.ts";

export async function modelFor({ runtime, sessionId, view, member }: AgentRun): Promise<Run["model"]> {
  const { demo, model: chosen } = member.session.options;
  const { settings } = runtime;
  if (demo)
    return { client: await demoModel(runtime), name: chosen ?? settings.model, fairnessKey: sessionId };
  if (!settings.hasModelKey)
    throw new AgentFailure(
      "There is no API key. Set ANTHROPIC_API_KEY, start again, and resume this session.",
    );
  const name = view.model ?? chosen ?? (view.kind === "lead" ? settings.model : settings.teammateModel);
  return { client: runtime.model, name, fairnessKey: sessionId };
}
