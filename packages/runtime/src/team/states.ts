import {
  type AgentView,
  type ApprovalView,
  type EventOf,
  findAgent,
  LEAD,
  memberIdOf,
  members,
  type Person,
  Refusal,
  type Sender,
  type Team,
} from "@rbs/protocol";
import type { SessionTx } from "@rbs/store";

/** Team rules only read the team and append to its log, so they run with or without a database. */
export type TeamTx = Pick<SessionTx, "team" | "append" | "nextSeq">;

export type StateChange = Pick<EventOf<"agent.state">, "state" | "detail" | "waitingFor" | "cause" | "by">;

export const SYSTEM: Sender = { kind: "system" };

export function asPerson(person: Person): Sender {
  return { kind: "person", person };
}

export function asAgent(agentId: string): Sender {
  return { kind: "agent", agentId };
}

export function nameOf(sender: Sender): string {
  if (sender.kind === "system") return "the system";
  return sender.kind === "agent" ? sender.agentId : sender.person.name;
}

export function requireAgent(team: Team, id: string): AgentView {
  const agent =
    findAgent(team, id) ?? team.agents.find((other) => other.id.toLowerCase() === id.toLowerCase());
  if (agent) return agent;
  const known = members(team).map((member) => member.id);
  throw new Refusal("not_found", `Nobody is named "${id}". Use one of: ${known.slice(0, 100).join(", ")}.`);
}

export function requireTeammate(team: Team, id: string): AgentView {
  const agent = requireAgent(team, id);
  if (agent.kind !== "teammate")
    throw new Refusal("invalid", `${agent.id} is a ${agent.kind}, not a teammate.`);
  return agent;
}

export function hasEnded({ state }: AgentView): boolean {
  return state === "failed" || state === "stopped";
}

/** It has not finished, and may yet send news. */
export function isActive({ state }: AgentView): boolean {
  return state === "working" || state === "waiting" || state === "paused";
}

/** The open requests of a member and of its subagents. */
export function openApprovals(team: Team, memberId: string): ApprovalView[] {
  return team.approvals.filter(({ agentId, answer }) => answer === null && memberIdOf(agentId) === memberId);
}

export function isIn(agent: AgentView, { state, detail, waitingFor, cause }: StateChange): boolean {
  return (
    agent.state === state &&
    agent.detail === detail &&
    agent.cause === (cause ?? null) &&
    JSON.stringify(agent.waitingFor) === JSON.stringify(waitingFor ?? null)
  );
}

export function setState(tx: TeamTx, agentId: string, change: StateChange): void {
  if (!isIn(requireAgent(tx.team, agentId), change)) tx.append({ type: "agent.state", agentId, ...change });
}

/** Setting a member to `working` is what puts it in the queue. In a paused session it waits its turn instead. */
export function wake(tx: TeamTx, agentId: string, detail: string): void {
  const { state } = requireAgent(tx.team, agentId);
  if (state === "working" || state === "paused") return;
  const lead = findAgent(tx.team, LEAD);
  if (lead?.state === "paused" && lead.cause === "session")
    setState(tx, agentId, { state: "paused", detail: lead.detail, cause: "session" });
  else setState(tx, agentId, { state: "working", detail });
}
