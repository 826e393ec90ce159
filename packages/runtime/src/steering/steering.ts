import { cleanText } from "@rbs/agent";
import {
  type AddTask,
  type AnswerApproval,
  type Budget,
  type Control,
  type GitOperation,
  LEAD,
  type Person,
  Refusal,
  resumable,
  type SendMessage,
  type SpawnTeammate,
  textOrCaption,
  type UpdateTask,
} from "@rbs/protocol";
import { getRepository, getSession, reserveSession, type SessionTx, sessionsOfGroup } from "@rbs/store";
import type { Runtime } from "../process/runtime.ts";
import { storedWorkspace } from "../repositories/definitions.ts";
import { publishResult } from "../result/publish.ts";
import { maskerFor } from "../secrets/masking.ts";
import { attachImages, checkUploads } from "../sessions/images.ts";
import { startOf } from "../sessions/session-git.ts";
import { jobOf } from "../sessions/start-session.ts";
import * as approvals from "../team/approvals.ts";
import * as board from "../team/board.ts";
import { budgetHold, dailyTeamSizeStop, teamSizeStop } from "../team/budget.ts";
import { changeTeam } from "../team/change-team.ts";
import * as controls from "../team/controls.ts";
import { deliverFromPerson } from "../team/person-message.ts";
import { type Spawned, spawn } from "../team/spawn.ts";
import { asPerson, hasEnded, requireAgent, requireTeammate, wake } from "../team/states.ts";

export interface FollowUp extends SendMessage {
  /** Follows the message, and is never read as a skill or its arguments. */
  context?: string;
  /** It is about something else, as a review is, and leaves every open question open. */
  isNoAnswer?: boolean;
  /** Moves the session to this process's worker. */
  reserved?: boolean;
  /** Runs in the transaction that delivers the message. Throwing delivers nothing. */
  alongside?: (tx: SessionTx) => void | Promise<void>;
}

/** To an agent that has asked a question, a message is the answer. To a finished session, it is a follow-up. */
export async function sendMessage(
  runtime: Runtime,
  sessionId: string,
  request: FollowUp,
  by: Person,
): Promise<void> {
  const session = await getSession(runtime.db, sessionId, []);
  const workspace = await storedWorkspace(runtime, startOf(session).sourcesHash);
  const masker = await maskerFor(runtime, session.repositoryId);
  const whole = [jobOf(workspace, textOrCaption(request.message, request.images)).text, request.context]
    .filter(Boolean)
    .join("\n\n");
  const text = masker.mask(cleanText(whole));
  const uploads = await checkUploads(request.images);
  await changeTeam(runtime.db, sessionId, async (tx) => {
    if (request.reserved) await reserveSession(tx.sql, sessionId, runtime.id);
    const images = attachImages(tx, uploads);
    deliverFromPerson(tx, { to: request.to, text, images, isNoAnswer: request.isNoAnswer }, by);
    await request.alongside?.(tx);
  });
}

/** Refuses a Resume of agents that a budget has paused, when all of them would pause again at once. */
async function requireRoomToResume({ db }: Runtime, sessionId: string, agentId?: string): Promise<void> {
  const session = await getSession(db, sessionId);
  const agents = agentId ? [requireAgent(session.team, agentId)] : resumable(session.team);
  if (!agents.some(({ cause }) => cause === "budget")) return;
  const holds = agents.map(await budgetHold(db, session));
  if (holds.every(Boolean)) throw new Refusal("conflict", `Not resumed. ${holds[0]}`);
}

export async function controlSession(
  runtime: Runtime,
  sessionId: string,
  control: Control,
  by: Person,
): Promise<void> {
  if (control === "resume") await requireRoomToResume(runtime, sessionId);
  await changeTeam(runtime.db, sessionId, (tx) => controls.controlTeam(tx, control, by));
  if (control === "stop") await publishResult(runtime, sessionId, { patienceMs: 1000 });
}

export async function controlAgent(
  runtime: Runtime,
  sessionId: string,
  agentId: string,
  control: Control,
  by: Person,
): Promise<void> {
  if (control === "resume") await requireRoomToResume(runtime, sessionId, agentId);
  await changeTeam(runtime.db, sessionId, (tx) => controls.controlAgent(tx, agentId, control, by));
}

export async function spawnTeammate(
  runtime: Runtime,
  sessionId: string,
  request: SpawnTeammate,
  by: Person,
): Promise<Spawned> {
  const session = await getSession(runtime.db, sessionId, []);
  const workspace = await storedWorkspace(runtime, startOf(session).sourcesHash);
  const dailyStop = await dailyTeamSizeStop(
    runtime.db,
    await getRepository(runtime.db, session.repositoryId),
  );
  const prompt = (await maskerFor(runtime, session.repositoryId)).mask(cleanText(request.prompt));
  return changeTeam(runtime.db, sessionId, (tx) => {
    const stop = teamSizeStop(tx.team) ?? dailyStop;
    if (stop) throw new Refusal("conflict", stop);
    return spawn(tx, workspace, { ...request, prompt }, asPerson(by), null);
  });
}

function queueForLead(tx: SessionTx, operation: GitOperation, detail: string): void {
  const lead = requireAgent(tx.team, LEAD);
  if (hasEnded(lead)) throw new Refusal("conflict", `The lead is ${lead.state}. Resume the session first.`);
  tx.append({ type: "chore.added", agentId: LEAD, chore: operation });
  wake(tx, LEAD, detail);
}

/** Queues the merge: only the lead's worker may move its chain. */
export async function requestMerge(
  runtime: Runtime,
  sessionId: string,
  agentId: string,
  by: Person,
  { anyway }: { anyway?: boolean } = {},
): Promise<void> {
  await changeTeam(runtime.db, sessionId, (tx) => {
    const teammate = requireTeammate(tx.team, agentId).id;
    queueForLead(tx, { kind: "merge", teammate, by: asPerson(by), anyway }, `Merging ${teammate}`);
  });
}

export async function requestBaseUpdate(runtime: Runtime, sessionId: string, by: Person): Promise<void> {
  await changeTeam(runtime.db, sessionId, (tx) =>
    queueForLead(tx, { kind: "update_base", by: asPerson(by) }, "Updating from the base"),
  );
}

export function addTask(runtime: Runtime, sessionId: string, task: AddTask, by: Person): Promise<string> {
  return changeTeam(runtime.db, sessionId, (tx) => board.addTaskFromPerson(tx, task, by));
}

export function updateTask(
  runtime: Runtime,
  sessionId: string,
  id: string,
  change: UpdateTask,
  by: Person,
): Promise<void> {
  return changeTeam(runtime.db, sessionId, (tx) => board.updateTask(tx, id, change, asPerson(by)));
}

/** A shared budget changes for every session of its group. */
export async function changeBudget(
  { db }: Runtime,
  sessionId: string,
  budget: Budget,
  by: Person,
): Promise<void> {
  const { budgetGroup } = (await getSession(db, sessionId, [])).options;
  for (const id of budgetGroup ? await sessionsOfGroup(db, budgetGroup) : [sessionId])
    await changeTeam(db, id, (tx) => {
      tx.append({ type: "budget.changed", agentId: null, budget, by });
      controls.resumeBudgetPaused(tx);
    });
}

export async function answerApproval(
  runtime: Runtime,
  sessionId: string,
  id: string,
  { approved, answer }: AnswerApproval,
  by: Person,
): Promise<void> {
  const masker = await maskerFor(runtime, (await getSession(runtime.db, sessionId, [])).repositoryId);
  const checked = { approved, answer: masker.mask(cleanText(answer)) };
  await changeTeam(runtime.db, sessionId, (tx) => approvals.answerRequest(tx, id, checked, by));
}
