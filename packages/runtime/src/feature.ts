import type { Tool, ToolResult } from "@rbs/agent";
import type { Checkpoint } from "@rbs/git";
import type { SessionEvent, ToolCall } from "@rbs/protocol";
import type { SessionTx } from "@rbs/store";
import type { AgentRun } from "./agents/agent-run.ts";
import type { Runtime } from "./runtime.ts";

type Eventually<Value> = Value | Promise<Value>;

export interface CallContext {
  agent: AgentRun;
  callId: string;
  /** A crash or a wait came between this call's start and now. */
  resumed: boolean;
  /**
   * Commits an effect on Postgres together with the call's result, so it happens exactly once.
   * A `Refusal` thrown inside undoes it, and becomes the result.
   */
  finish(work: (tx: SessionTx) => Eventually<string>): Promise<ToolResult>;
}

/** One whose effect is `other` is run again after a crash, so it must act only through `finish`. */
export type RuntimeTool = Tool<CallContext>;

/** A part of the product that hooks into agents and workers. `features.ts` lists them. */
export interface Feature {
  name: string;

  /** Tools that a `tools` list may name. An agent's list is fixed at its start. */
  tools?(agent: AgentRun): Eventually<RuntimeTool[]>;
  /** Those of its tools that an agent gets whatever its role's, type's or prompt's list says. */
  impliedTools?: readonly string[];
  /** A section for the system prompt. It is asked for once. */
  systemPrompt?(agent: AgentRun, toolNames: string[]): Eventually<string | undefined>;
  /** Text to add to a request that is about to be made. */
  beforeRequest?(agent: AgentRun): Eventually<string | undefined>;
  /** Giving a result refuses the call. */
  beforeCall?(agent: AgentRun, call: ToolCall, tool: RuntimeTool): Eventually<ToolResult | undefined>;
  /** Runs before the call's checkpoint, and may replace its result. */
  afterCall?(
    agent: AgentRun,
    call: ToolCall,
    result: ToolResult,
    tool: RuntimeTool,
  ): Eventually<ToolResult | undefined>;
  /** May give work for the transaction that stores the checkpoint. It must not wait for the journal. */
  onCheckpoint?(
    agent: AgentRun,
    checkpoint: Checkpoint,
  ): Eventually<((tx: SessionTx) => Eventually<void>) | undefined>;
  /** Giving text sends the agent back to work with it. */
  beforeFinish?(agent: AgentRun): Eventually<string | undefined>;

  /** Background jobs by task name. They are retried when they throw, and may run twice. */
  jobs?: Record<string, (runtime: Runtime, payload: unknown) => Promise<void>>;
  /** A job for each session's creation, status, result, review and approval event. */
  onNews?(runtime: Runtime, sessionId: string, event: SessionEvent): Promise<void>;
  /** Run by every shared worker, at its start and from then on. */
  periodic?: { everyMs: number; run(runtime: Runtime): Promise<void> }[];
  /** `rbs agent` runs no background jobs, and calls this before it exits. */
  finishPrivateWork?(runtime: Runtime, sessionId: string): Promise<void>;
}
