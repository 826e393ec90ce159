import { cleanText } from "@rbs/agent";
import { type Checkpoint, CheckpointTooLargeError, GitError } from "@rbs/git";
import type { ToolCall } from "@rbs/protocol";
import type { SessionTx } from "@rbs/store";
import { checkpointEvent } from "../context/checkpoint-event.ts";
import { featuresOf } from "../context/feature.ts";
import type { Write } from "../context/journal.ts";
import type { RunningAgent } from "../context/running-agent.ts";
import type { Environment } from "../environment/environment.ts";
import { takeFileNotices } from "../environment/file-notices.ts";
import { blameFullDisk } from "../process/disk.ts";
import type { Runtime } from "../process/runtime.ts";
import { tell } from "../team/mailbox.ts";

const UNPACK_EVERY_CALLS = 12;
const unpacking = new WeakSet<Runtime>();

interface Saved {
  checkpoint: Checkpoint | null;
  problem?: string;
}

/** Starts saving the files. The next commit holds the checkpoint together with the call's result. */
export function stageCheckpoint(
  agent: RunningAgent,
  environment: Environment,
  call: ToolCall | null,
  paths: string[] | "all",
): void {
  if (environment.readOnly) return;
  const write = checkpointWrite(agent, environment, call, paths);
  agent.member.journal.stageWrite(write);
}

async function checkpointWrite(
  agent: RunningAgent,
  environment: Environment,
  call: ToolCall | null,
  paths: string[] | "all",
): Promise<Write> {
  const by = call ? undefined : environment.clone.heldBy;
  const message = `${agent.id}: ${call ? `${call.name} ${call.id}` : "end of turn"}`;
  const { checkpoint, problem } = await save(agent.runtime, environment, paths, message);
  if (checkpoint && agent.member.callsDone % UNPACK_EVERY_CALLS === 0) unpackAhead(agent);
  const notices = takeFileNotices(environment);
  if (problem) notices.push({ text: problem, unsaved: true });
  const extras: ((tx: SessionTx) => void | Promise<void>)[] = [];
  for (const feature of featuresOf(agent.runtime)) {
    const extra = checkpoint && (await feature.onCheckpoint?.(agent, checkpoint));
    if (extra) extras.push(extra);
  }
  return {
    wholeTeam: notices.length > 0 || extras.length > 0,
    async apply(tx) {
      if (checkpoint) {
        tx.addPack(checkpoint);
        tx.append(
          checkpointEvent(agent, checkpoint, {
            kind: by ? "edit" : "step",
            callIds: call ? [call.id] : [],
            ...(by && { by }),
          }),
        );
      }
      for (const { text, unsaved } of notices) {
        if (unsaved) tx.append({ type: "checkpoint.failed", agentId: agent.id, message: text });
        else tx.append({ type: "notice", agentId: agent.id, level: "warning", text });
        tell(tx, agent.id, text);
      }
      for (const extra of extras) await extra(tx);
    },
  };
}

/**
 * Unpacks the stored checkpoints on the worker while the model answers, which leaves few for the end of the turn.
 * It does so for one agent at a time, so that a busy worker spends its processors on steps.
 */
function unpackAhead({ runtime, stored }: RunningAgent): void {
  if (unpacking.has(runtime)) return;
  unpacking.add(runtime);
  const done = (): boolean => unpacking.delete(runtime);
  stored.git().then(done, done);
}

async function save(
  runtime: Runtime,
  { checkout, clone }: Environment,
  wanted: string[] | "all",
  message: string,
): Promise<Saved> {
  // A scan of everything passes over ignored files, unless it is given their names.
  if (clone.unsaved && wanted !== "all") checkout.keep(wanted);
  const paths = clone.unsaved ? "all" : wanted;
  clone.unsaved = false;
  clone.ranCommands ||= wanted === "all";
  const saved: Saved = { checkpoint: null };
  const tryAgain = async (error: unknown): Promise<Checkpoint | null> => {
    if (error instanceof CheckpointTooLargeError) {
      saved.problem = error.message;
      return checkout.checkpoint({ paths, message, leaveOut: error.files.map(({ path }) => path) });
    }
    await blameFullDisk(runtime);
    return checkout.checkpoint({ paths, message });
  };
  try {
    saved.checkpoint = await checkout.checkpoint({ paths, message }).catch(tryAgain);
  } catch (error) {
    if (!(error instanceof CheckpointTooLargeError || error instanceof GitError)) throw error;
    await blameFullDisk(runtime);
    clone.unsaved = true;
    saved.problem = `Your latest changes are not saved yet. ${error.message}`;
  }
  // The same files stay too large until the agent deals with them, and one telling is enough.
  const isNews = saved.problem !== undefined && !clone.problemsTold.has(saved.problem);
  if (saved.problem) clone.problemsTold.add(saved.problem);
  return isNews ? { ...saved, problem: cleanText(saved.problem ?? "") } : { checkpoint: saved.checkpoint };
}

/** A background command may have written files since the last call. */
export async function saveLateChanges(agent: RunningAgent): Promise<void> {
  const environment = await agent.environmentIfOpen();
  if (
    environment &&
    (environment.clone.ranCommands || environment.clone.unsaved || environment.clone.heldBy)
  ) {
    stageCheckpoint(agent, environment, null, "all");
    environment.clone.ranCommands = environment.commands.running > 0;
  }
  await agent.member.journal.commit();
  await agent.member.backgroundDone();
}
