import { cleanText, lengthLimits, normalizeInput, type ToolResult, truncate, withColours } from "@rbs/agent";
import { type EventBody, Refusal, summarizeCall, type ToolCall } from "@rbs/protocol";
import type { CallContext, RuntimeTool } from "../context/feature.ts";
import { featuresOf } from "../context/feature.ts";
import { Stopped, Suspended } from "../context/interruptions.ts";
import type { RunningAgent } from "../context/running-agent.ts";
import { blameFullDisk } from "../process/disk.ts";
import { refOf, storable } from "../sessions/images.ts";
import { batchSize } from "./batch-size.ts";
import { stageCheckpoint } from "./checkpoints.ts";
import { withUnheardWords } from "./unheard.ts";

const WORKER_GONE = "the worker that ran it was restarted or lost";
const AFTER_INTERRUPTION =
  "Its changes to files were undone, and its " +
  "effects outside the sandbox are unknown. Files that git ignores and background commands are gone. " +
  "Check what you need to, then call it again if it is still wanted.";
const NOT_RUN = "Not run: the agent was stopped first.";
const CUT_SHORT = "The agent was stopped while this call ran.";

/** Runs calls in order, and several at once where their tools allow it. */
export async function runCalls(agent: RunningAgent, calls: ToolCall[]): Promise<"answered" | "waiting"> {
  if (agent.conversation.stopped) {
    await answerAfterStop(agent);
    return "answered";
  }
  for (let rest = calls; rest.length > 0; ) {
    const size = await batchSize(rest, (name) => agent.tool(name));
    const outcomes = await Promise.allSettled(rest.slice(0, size).map((call) => runCall(agent, call)));
    const faults = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
    for (const fault of faults) if (!(fault instanceof Suspended)) throw fault;
    if (faults.length > 0) return "waiting";
    rest = rest.slice(size);
  }
  return "answered";
}

export async function answerAfterStop(agent: RunningAgent): Promise<void> {
  const due = agent.conversation.due();
  if (due.kind !== "tools") return;
  for (const call of due.calls) {
    const cause = agent.conversation.hasStarted(call.id) ? CUT_SHORT : NOT_RUN;
    await refuse(agent, call, await withUnheardWords(agent, call.id, cause));
  }
}

async function runCall(agent: RunningAgent, sent: ToolCall): Promise<void> {
  agent.signal.throwIfAborted();
  const tool = await agent.tool(sent.name);
  // Hooks and approvals must judge the input that will run.
  const call = tool ? { ...sent, input: normalizeInput(tool.inputSchema, sent.input) } : sent;
  if (!tool) {
    const given = agent.conversation.tools.map(({ name }) => name).join(", ");
    return refuse(
      agent,
      call,
      `Not run: you were not given a tool named "${call.name}". Your tools: ${given}.`,
    );
  }
  const usesSandbox = tool.effect !== "other";
  const resumed = agent.conversation.hasStarted(call.id);
  if (resumed && usesSandbox) {
    const cause = agent.view.interruption ?? WORKER_GONE;
    return refuse(agent, call, `This call was interrupted, because ${cause}. ${AFTER_INTERRUPTION}`);
  }
  if (!resumed) {
    for (const feature of featuresOf(agent.runtime)) {
      const refusal = await feature.beforeCall?.(agent, call, tool);
      if (refusal) return refuse(agent, call, refusal.output);
    }
    if (usesSandbox) await agent.environment();
    agent.stage(started(agent, call));
    await agent.member.journal.commit();
  }
  await execute(agent, call, tool, resumed);
  agent.member.callsDone++;
}

async function execute(
  agent: RunningAgent,
  call: ToolCall,
  tool: RuntimeTool,
  resumed: boolean,
): Promise<void> {
  const { journal, masker } = agent.member;
  const start = performance.now();
  const environment = tool.effect === "other" ? undefined : await agent.environment();
  const fitted = (output: string): string => truncate(output, lengthLimits(agent.conversation).result);
  let committed = false;
  const finish: CallContext["finish"] = (work) =>
    journal
      .transact(async (tx) => {
        const result = { output: masker.mask(cleanText(fitted(truncate(await work(tx))))) };
        tx.append({ ...finished(agent, call, result, start), agentId: agent.id });
        return result;
      })
      .then((result) => {
        committed = true;
        return result;
      });

  let result: ToolResult;
  try {
    result = await tool.run(call.input, { agent, callId: call.id, resumed, finish });
    if (committed) return;
    result = { ...result, output: fitted(result.output) };
    for (const feature of featuresOf(agent.runtime))
      result = (await feature.afterCall?.(agent, call, result, tool)) ?? result;
  } catch (error) {
    if (committed) throw error;
    if (error instanceof Refusal) result = { output: error.message, isError: true };
    else if (agent.signal.reason instanceof Stopped && environment)
      result = { output: CUT_SHORT, isError: true };
    else throw error;
  } finally {
    agent.live.end();
  }
  // Only a stop lets a call that was cut short count. Otherwise the next holder reports it as interrupted.
  if (!(agent.signal.reason instanceof Stopped)) agent.signal.throwIfAborted();
  if (environment && result.isError) await blameFullDisk(agent.runtime);

  const images = result.images?.map(storable);
  for (const image of images ?? []) journal.stageImage(image);
  agent.stage({ ...finished(agent, call, result, start), images: images?.map(refOf) });
  if (!environment || tool.effect === "read") return;
  const knowsPaths = tool.effect === "edit" && !agent.signal.aborted;
  if (!knowsPaths) environment.checkout.keep(result.changedPaths ?? []);
  // The next request goes out first, since the checkpoint has all of the model's time.
  if (agent.conversation.due().kind !== "tools") environment.checkout.holdUntil(journal.nextCommit());
  stageCheckpoint(agent, environment, call, knowsPaths ? (result.changedPaths ?? []) : "all");
}

async function refuse(agent: RunningAgent, call: ToolCall, output: string): Promise<void> {
  // The next check of the budget must see what the reply cost.
  await agent.member.journal.commit();
  if (!agent.conversation.hasStarted(call.id)) agent.stage(started(agent, call));
  agent.stage(finished(agent, call, { output, isError: true }, performance.now()));
}

function started({ runtime }: RunningAgent, call: ToolCall): EventBody {
  return {
    type: "tool.started",
    callId: call.id,
    name: call.name,
    summary: summarizeCall(runtime.builtinTools, call),
  };
}

function finished(
  { runtime }: RunningAgent,
  call: ToolCall,
  result: ToolResult,
  start: number,
): Extract<EventBody, { type: "tool.finished" }> {
  return {
    type: "tool.finished",
    callId: call.id,
    name: call.name,
    summary: summarizeCall(runtime.builtinTools, call),
    output: cleanText(result.output),
    coloured: withColours(cleanText(result.output), result.printed),
    isError: result.isError ?? false,
    exitCode: result.exitCode,
    stillRunning: result.stillRunning,
    durationMs: Math.round(performance.now() - start),
  };
}
