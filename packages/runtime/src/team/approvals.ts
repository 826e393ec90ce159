import {
  type AnswerApproval,
  type ApprovalView,
  type EventOf,
  firstLine,
  memberIdOf,
  type Person,
  Refusal,
} from "@rbs/protocol";
import { deliver } from "./mailbox.ts";
import { asPerson, hasEnded, requireAgent, setState, type TeamTx, wake } from "./states.ts";

export type ApprovalRequest = Pick<
  EventOf<"approval.requested">,
  "id" | "callId" | "kind" | "text" | "options" | "tool"
>;
export type Answer = NonNullable<ApprovalView["answer"]>;

const WANTS = { question: "Asks", plan: "Wants its plan approved", tool: "Wants approval" };

export function waitingDetail({ kind, text }: Pick<ApprovalRequest, "kind" | "text">): string {
  return `${WANTS[kind]}: ${firstLine(text, 200)}`;
}

/** Gives the answer if there is one. Otherwise the request is open, and the agent waits for it. */
export function askPerson(tx: TeamTx, agentId: string, request: ApprovalRequest): Answer | null {
  const known = tx.team.approvals.find(({ id }) => id === request.id);
  if (known?.answer) return known.answer;
  if (hasEnded(requireAgent(tx.team, agentId))) return null;
  if (!known) tx.append({ type: "approval.requested", agentId, ...request });
  const detail = waitingDetail(request);
  for (const id of new Set([agentId, memberIdOf(agentId)]))
    if (requireAgent(tx.team, id).state === "working")
      setState(tx, id, { state: "waiting", detail, waitingFor: { kind: "person", names: [] } });
  return null;
}

export function answerRequest(
  tx: TeamTx,
  id: string,
  { approved, answer }: AnswerApproval,
  by: Person,
): void {
  const approval = tx.team.approvals.find((other) => other.id === id);
  if (!approval) throw new Refusal("not_found", `This session has no request "${id}".`);
  if (approval.answer) {
    const how = approval.answer.by ? `answered by ${approval.answer.by.name}` : "withdrawn";
    throw new Refusal("conflict", `That request was already ${how}.`);
  }
  const { agentId } = approval;
  tx.append({ type: "approval.answered", agentId, id, approved, answer, by });
  for (const waiter of new Set([agentId, memberIdOf(agentId)])) wake(tx, waiter, `Has ${by.name}'s answer`);
  // Every other answer is its call's result. An approved call has a result of its own, so the note follows it.
  if (approval.kind === "tool" && approved && answer.trim() !== "") {
    const text = `I approved your call to ${approval.tool?.name}, with this note:\n\n${answer}`;
    deliver(tx, agentId, { from: asPerson(by), kind: "notice", text });
  }
}

export function withdrawApprovals(tx: TeamTx, agentId: string): void {
  for (const { id } of tx.team.approvals.filter(
    (approval) => approval.agentId === agentId && !approval.answer,
  ))
    tx.append({ type: "approval.answered", agentId, id, approved: false, answer: "", by: null });
}
