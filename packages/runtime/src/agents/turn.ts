import type { AgentFailure } from "@rbs/agent";
import { activeLinked, isEditOperation, LEAD, type Team, teammates } from "@rbs/protocol";
import { getSession } from "@rbs/store";
import { featuresOf } from "../context/feature.ts";
import type { RunningAgent } from "../context/running-agent.ts";
import { changedFilesNote } from "../merges/changed-files.ts";
import { checkOwnResult } from "../merges/check.ts";
import { runGitOperations } from "../merges/git-operations.ts";
import { lookForPushes } from "../merges/pull.ts";
import { publishResult } from "../result/publish.ts";
import { tell } from "../team/mailbox.ts";
import { hasEnded, isActive, requireAgent } from "../team/states.ts";
import { endAgent, endTurn, rest } from "../team/turns.ts";
import { answerAfterStop } from "./calls.ts";

/** Runs a lead or a teammate until it sleeps, waits or is held. */
export async function takeTurn(agent: RunningAgent): Promise<void> {
  const { member } = agent;
  // A first request needs the files' names. Whoever asks for them hears of any fault.
  if (member.mayGoOn && agent.conversation.system === null) agent.stored.git().catch(() => {});
  await member.refresh();
  if (!member.mayGoOn) return runGitOperations(agent, isEditOperation);
  await lookForPushes(agent);
  await runGitOperations(agent);
  const outcome = await agent.run();
  if (outcome.kind === "finished" && (await isSentBack(agent))) return;
  if (outcome.kind === "waiting" || outcome.kind === "held") return member.journal.commit();

  await agent.saveLateChanges();
  const text = outcome.kind === "finished" ? outcome.text : undefined;
  if (member.isLead) await publishLeadTurn(agent, text);
  else await publishWithoutLead(agent);
  const filesNote = text === undefined ? "" : await changedFilesNote(agent);
  await member.journal.transact((tx) =>
    text === undefined ? rest(tx, agent.id) : endTurn(tx, agent.id, text, filesNote),
  );
}

/** A feature may refuse to let the agent finish yet. Its reason then takes the mailbox's road. */
export async function isSentBack(agent: RunningAgent): Promise<boolean> {
  for (const feature of featuresOf(agent.runtime)) {
    const reason = await feature.beforeFinish?.(agent);
    if (reason === undefined) continue;
    await agent.saveLateChanges();
    await agent.member.journal.transact((tx) => {
      tx.append({ type: "turn.ended", agentId: agent.id, text: "", sentBack: true });
      tell(tx, agent.id, agent.member.masker.mask(reason));
    });
    return true;
  }
  return false;
}

function isTeamIdle(team: Team): boolean {
  return !teammates(team).some(isActive) && activeLinked(team.session).length === 0;
}

/** The branch is ready before the session can be called done. */
async function publishLeadTurn(agent: RunningAgent, text: string | undefined): Promise<void> {
  const { runtime, sessionId, member } = agent;
  // What people pushed during the turn is checked and committed together with the lead's own work.
  if (text !== undefined && (await lookForPushes(agent))) await runGitOperations(agent);
  const { team } = await getSession(runtime.db, sessionId);
  const final = isTeamIdle(team) && member.view.unread === 0;
  if (final) await checkOwnResult(agent, team.session);
  await publishResult(runtime, sessionId, { after: "turn" });
  for (const feature of featuresOf(runtime)) await feature.afterLeadTurn?.(agent);
}

/** A lead that has ended will merge nothing, so a teammate's work goes to its own branch before it rests. */
async function publishWithoutLead({ runtime, sessionId }: RunningAgent): Promise<void> {
  const { team } = await getSession(runtime.db, sessionId, [LEAD]);
  if (hasEnded(requireAgent(team, LEAD))) await publishResult(runtime, sessionId);
}

/** Keeps what a stopped or failed member has done: results for its open calls, and its files on a branch. */
export async function windDown(agent: RunningAgent, failure?: AgentFailure): Promise<void> {
  const { runtime, sessionId, member } = agent;
  if (!failure) await answerAfterStop(agent);
  await member.journal.commit();
  await member.backgroundDone();
  await publishResult(runtime, sessionId, member.isLead ? { after: "turn" } : {});
  if (!failure) return;
  const detail = member.masker.mask(failure.message);
  await member.journal.transact((tx) => endAgent(tx, agent.id, { state: "failed", detail }));
}
