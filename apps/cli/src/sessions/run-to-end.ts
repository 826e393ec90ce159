import { once } from "node:events";
import { formatCost, LEAD, messageOf, Refusal, type SessionDetail } from "@rbs/protocol";
import { SessionError } from "../failure.ts";
import type { JsonFlag, ServerFlag } from "../flags.ts";
import { canAsk } from "../terminal/input.ts";
import { watchInterrupts } from "../terminal/interrupts.ts";
import { counted, print, printJson, tell } from "../terminal/output.ts";
import { eventsAfter, type SessionClient, withClient } from "./client.ts";
import { nextSteps, outcomeOf } from "./outcome.ts";
import { Progress } from "./progress.ts";
import { askPerson, openRequests } from "./requests.ts";

/** A session, and the last of its events that is old news. */
interface Begun {
  id: string;
  after: number;
}

/** Sets a session going with `begin`, shows it until nobody works, and reports how it ended. */
export function runToEnd(
  flags: JsonFlag & ServerFlag,
  begin: (client: SessionClient) => Promise<Begun>,
): Promise<boolean> {
  const interrupt = watchInterrupts();
  return withClient({ ...flags, interrupt }, async (client) => {
    if (interrupt.aborted) throw new Error("Stopped before anything began.");
    const begun = await begin(client);
    tell(`Session ${begun.id}`);
    const session = await seeThrough(client, begun, interrupt).catch((error: unknown) => {
      const resume = `rbs sessions resume ${begun.id}${flags.server ? ` --server ${flags.server}` : ""}`;
      throw new SessionError(begun.id, `${messageOf(error)}\nThe session is kept. To go on:\n  ${resume}`);
    });
    const { id, status, spend, text } = session;
    if (flags.json) printJson(outcomeOf(session));
    else if (text) print(text);
    const summary = `Session ${id}: ${status} (${counted(spend.steps, "step")}, cost ${formatCost(spend)}).`;
    tell(`\n${[summary, ...nextSteps(session, flags)].join("\n")}`);
    return status === "done";
  });
}

async function seeThrough(
  client: SessionClient,
  { id, after }: Begun,
  interrupt: AbortSignal,
): Promise<SessionDetail> {
  const progress = new Progress(process.stderr);
  const log = new LogFollower(client, id, after, progress);
  await follow(client, id, log, interrupt).finally(() => progress.settle());
  if (interrupt.aborted) {
    tell("\nStopping.");
    await client.control(id, "stop");
  }
  await client.finish(id);
  await log.catchUp().finally(() => progress.settle());
  const session = await client.get(id);
  // The text of an earlier run is no answer to this one.
  return session.status === "done" || log.sawFinalText ? session : { ...session, text: "" };
}

class LogFollower {
  sawFinalText = false;

  constructor(
    private readonly client: SessionClient,
    private readonly id: string,
    public seq: number,
    readonly progress: Progress,
  ) {}

  /** Shows the new events, and says whether one of them may end the run or need an answer. */
  async catchUp(): Promise<boolean> {
    let isNews = false;
    for await (const event of eventsAfter(this.client, this.id, this.seq)) {
      this.seq = event.seq;
      this.progress.show(event);
      this.sawFinalText ||= event.type === "turn.ended" && event.agentId === LEAD;
      isNews ||= event.type === "session.status" || event.type === "approval.requested";
    }
    return isNews;
  }
}

async function follow(
  client: SessionClient,
  id: string,
  log: LogFollower,
  interrupt: AbortSignal,
): Promise<void> {
  const interrupted = once(interrupt, "abort");
  let mustLook = true;
  while (!interrupt.aborted) {
    if (!(await log.catchUp()) && !mustLook) {
      await Promise.race([client.waitForEvents(id, log.seq), interrupted]);
      continue;
    }
    const session = await client.get(id);
    const request = canAsk() ? openRequests(session)[0] : undefined;
    if (!request && session.status !== "running") return;
    mustLook = request !== undefined;
    if (!request || request.seq > log.seq) continue;
    log.progress.settle();
    const answer = await askPerson(request, interrupt);
    if (answer) await client.answer(id, request.id, answer).catch(tellIfAnsweredElsewhere);
  }
}

function tellIfAnsweredElsewhere(error: unknown): void {
  if (!(error instanceof Refusal && error.code === "conflict")) throw error;
  tell(error.message);
}
