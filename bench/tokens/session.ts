import { setTimeout as sleep } from "node:timers/promises";
import { estimateTokens } from "@rbs/agent";
import type { MessagesBody, Script } from "@rbs/agent/testing";
import { allFeatures } from "@rbs/features";
import { createPromptCacheFeature } from "@rbs/features/prompt-cache";
import { createReportsFeature } from "@rbs/features/reports";
import { askerOf, createHarness, TESTER } from "@rbs/features/testing";
import type { SessionDetail } from "@rbs/protocol";
import { sendMessage } from "@rbs/runtime";
import { getSession } from "@rbs/store";
import { mustBeDone } from "../support/team.ts";
import { Bill } from "./bill.ts";
import { SimulatedClock } from "./clock.ts";
import { FILES, partOf } from "./scenario.ts";

const FIRST_TOKEN_MS = 3000;
const MS_PER_TOKEN = 16;
const STUCK_MS = 15_000;
const FOLLOW_UP_AFTER_MS = 20 * 60_000;

function withoutToolBreakpoint(body: MessagesBody): MessagesBody {
  return { ...body, tools: body.tools?.map(({ cache_control: _mark, ...tool }) => tool) };
}

/**
 * Runs the scenario through the real product. The model holds each reply until the simulated clock reaches the end of
 * its step, and that clock moves only while every agent waits for it. So the machine's speed changes nothing.
 * `plain` leaves out what keeps the cache and gathers reports, and has three five-minute breakpoints.
 */
export async function billSession(mode: "product" | "plain"): Promise<{ bill: Bill; minutes: number }> {
  const clock = new SimulatedClock();
  const bill = new Bill();
  const parts = new Map<string, ReturnType<typeof partOf>>();
  let subagents = 0;

  const script: Script = async (request) => {
    const asker = askerOf(request);
    const name = asker === "explore" ? request.firstUserText : asker;
    const part = parts.get(name) ?? partOf(asker);
    parts.set(name, part);
    const failed = request.lastResults.find(({ isError }) => isError);
    const { value: step } = part.next(request);
    if (failed || !step)
      throw new Error(`${name} left the scenario: ${failed?.text ?? request.lastUserText}`);
    const tokens = estimateTokens(step.content);
    bill.charge(mode === "plain" ? withoutToolBreakpoint(request.body) : request.body, clock.nowMs, tokens);
    await clock.sleep(FIRST_TOKEN_MS + tokens * MS_PER_TOKEN + step.seconds * 1000, name);
    subagents += step.content.filter((block) => block.name === "Task").length;
    return step.content;
  };

  const simulated = [
    createPromptCacheFeature(clock.schedule),
    createReportsFeature((ms) => clock.sleep(ms, "~")),
  ];
  const others = allFeatures.filter(({ name }) => !simulated.some((feature) => feature.name === name));
  const features = mode === "plain" ? others : [...others, ...simulated];
  const team = await createHarness({ script, features, files: FILES, server: { record: false } });

  /** A request is logged while it is on its way, and a refresh reads it from the log. */
  const areRequestsLogged = async (): Promise<boolean> =>
    (await team.db.pool.query("SELECT FROM events WHERE type = 'model.request'")).rowCount === bill.requests;

  /** Waits until each agent that works is asleep on the clock, or waits for a subagent that is. */
  const stillness = async (id: string): Promise<SessionDetail> => {
    for (const deadline = Date.now() + STUCK_MS; ; await sleep(5)) {
      if (team.model.refusals.length > 0) throw new Error(team.model.refusals.join("\n"));
      const { sleepers } = clock;
      const session = await getSession(team.db, id);
      const { agents } = session.team;
      const working = agents.filter(({ state }) => state === "working");
      const busy = working.filter(
        (agent) => !working.some(({ kind, parentId }) => kind === "subagent" && parentId === agent.id),
      );
      const started = agents.filter(({ kind }) => kind === "subagent").length;
      if (busy.length === sleepers && started === subagents && (await areRequestsLogged())) return session;
      if (Date.now() > deadline)
        throw new Error(
          `The session is stuck: ${agents.map(({ id, state }) => `${id} is ${state}`).join(", ")}`,
        );
    }
  };
  const advance = async (): Promise<void> => {
    await clock.advance();
    for (const { body } of team.model.refreshes.splice(0)) bill.charge(body, clock.nowMs, 0);
  };
  const runToEnd = async (id: string): Promise<void> => {
    while ((await stillness(id)).status === "running") await advance();
    mustBeDone(await getSession(team.db, id));
  };

  try {
    const id = await team.start("Add rate limits to the whole product.", { budget: { usd: 1000 } });
    await runToEnd(id);
    let isAway = true;
    clock.schedule(FOLLOW_UP_AFTER_MS, async () => {
      isAway = false;
    });
    while (isAway) await advance();
    await sendMessage(team.runtime, id, { to: "lead", message: "Add docs and tests too." }, TESTER);
    await runToEnd(id);
    return { bill, minutes: clock.nowMs / 60_000 };
  } finally {
    await team.close();
  }
}
