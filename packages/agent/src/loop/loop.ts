import { compact, isNearLimit } from "./compaction.ts";
import type { Outcome, Run } from "./run.ts";
import { takeStep } from "./step.ts";

/** Takes turns with the model until the agent has nothing left to do. Its place is always read from the log. */
export async function runAgent(run: Run): Promise<Outcome> {
  const { conversation, log, tools, signal } = run;
  for (;;) {
    signal.throwIfAborted();
    const due = conversation.due();
    if (due.kind === "finish") return { kind: "finished", text: due.text };
    if (due.kind === "tools") {
      if ((await tools.run(due.calls)) === "waiting") return { kind: "waiting" };
      continue;
    }
    const inbox = await log.checkIn();
    if (!inbox) return { kind: "held" };
    if (due.kind === "nothing" && inbox.text.length === 0) return { kind: "idle" };
    if (await isNearLimit(run, inbox)) await compact(run);
    await takeStep(run, inbox);
  }
}
