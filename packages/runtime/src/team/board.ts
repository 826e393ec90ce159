import {
  type AddTask,
  type AgentView,
  blockersOf,
  LEAD,
  Refusal,
  type Sender,
  type TaskView,
  type Team,
  type UpdateTask,
} from "@rbs/protocol";
import { tell } from "./mailbox.ts";
import { hasEnded, nameOf, requireAgent, type TeamTx } from "./states.ts";

const MAX_TASKS = 2000;

function requireTask(team: Team, id: string): TaskView {
  const plain = id.trim().replace(/^#/, "");
  const task = team.tasks.find((other) => other.id === plain);
  if (task) return task;
  const known =
    team.tasks.length === 0 ? "The board is empty." : `The ids run from 1 to ${team.tasks.length}.`;
  throw new Refusal("not_found", `There is no task "${id}". ${known}`);
}

/** The ids as the board spells them. A task may not come to depend on itself. */
function checkedDependencies(team: Team, id: string, wanted: string[]): string[] {
  const ids = [...new Set(wanted.map((other) => (other === id ? id : requireTask(team, other).id)))];
  const seen = new Set<string>();
  const paths = ids.map((first) => [first]);
  for (const path of paths) {
    const last = path.at(-1) ?? "";
    if (last === id) throw new Refusal("invalid", `That would make a cycle: ${[id, ...path].join(" → ")}.`);
    if (seen.has(last)) continue;
    seen.add(last);
    paths.push(...requireTask(team, last).dependsOn.map((next) => [...path, next]));
  }
  return ids;
}

export function addTask(tx: TeamTx, task: AddTask, by: Sender): string {
  if (tx.team.tasks.length >= MAX_TASKS)
    throw new Refusal("conflict", `A board holds at most ${MAX_TASKS} tasks.`);
  const id = String(tx.team.tasks.length + 1);
  tx.append({
    type: "task.added",
    agentId: by.kind === "agent" ? by.agentId : null,
    id,
    title: task.title,
    description: task.description ?? "",
    dependsOn: checkedDependencies(tx.team, id, task.dependsOn ?? []),
    // It may name a teammate who is spawned later.
    assignee: task.assignee || null,
    capabilities: task.capabilities ?? [],
    by,
  });
  return id;
}

/** How well an agent suits a task. Zero means not at all. */
export function fit(agent: AgentView, task: TaskView): number {
  if (task.assignee)
    return task.assignee.toLowerCase() === agent.id.toLowerCase() ? Number.MAX_SAFE_INTEGER : 0;
  if (task.capabilities.length === 0) return 0.5;
  const plain = (capability: string): string => capability.toLowerCase().replace(/[\s_-]+/g, "");
  const has = new Set(agent.capabilities.map(plain));
  return task.capabilities.filter((capability) => has.has(plain(capability))).length;
}

export function isReady(team: Team, task: TaskView): boolean {
  return task.status === "open" && blockersOf(team, task).length === 0;
}

/** Without an id, takes the ready task that suits the agent best. */
export function claimTask(tx: TeamTx, agentId: string, id: string | undefined, by: Sender): TaskView {
  const agent = requireAgent(tx.team, agentId);
  const task = id === undefined ? bestTaskFor(tx.team, agent) : requireTask(tx.team, id);
  if (task.status === "claimed" && task.owner === agent.id) return task;
  const refuse = (why: string): Refusal =>
    new Refusal("conflict", `Task ${task.id} was not claimed: ${why}.`);
  if (hasEnded(agent)) throw refuse(`${agent.id} is ${agent.state}`);
  if (task.status !== "open")
    throw refuse(task.status === "claimed" ? `${task.owner} has it` : `it is ${task.status}`);
  const blockers = blockersOf(tx.team, task);
  if (blockers.length > 0) throw refuse(`it waits for task ${blockers.join(", ")}`);
  if (task.assignee && fit(agent, task) === 0 && !isInCharge(by))
    throw refuse(`it is assigned to ${task.assignee}`);
  tx.append({
    type: "task.updated",
    agentId: agent.id,
    id: task.id,
    status: "claimed",
    owner: agent.id,
    note: null,
    by,
  });
  return task;
}

function bestTaskFor(team: Team, agent: AgentView): TaskView {
  const [best] = team.tasks
    .filter((task) => fit(agent, task) > 0 && isReady(team, task))
    .sort((a, b) => fit(agent, b) - fit(agent, a));
  if (best) return best;
  throw new Refusal("conflict", "No open task is ready for you. End your turn: you are woken when one is.");
}

function isInCharge(by: Sender): boolean {
  return by.kind !== "agent" || by.agentId === LEAD;
}

export function updateTask(tx: TeamTx, id: string, change: UpdateTask, by: Sender): void {
  const task = requireTask(tx.team, id);
  const actor = by.kind === "agent" ? by.agentId : null;
  if (change.status === "claimed" && task.status !== "claimed") {
    const owner = change.owner ?? actor;
    if (!owner) throw new Refusal("invalid", "Name the owner of a claimed task.");
    claimTask(tx, owner, task.id, by);
    const { owner: given } = requireTask(tx.team, id);
    if (given && given !== actor) tell(tx, given, `${nameOf(by)} gave you ${describeTask(task)}`);
  } else if (task.owner && task.owner !== actor) {
    if (!isInCharge(by)) throw new Refusal("forbidden", `Task ${task.id} belongs to ${task.owner}.`);
    if (task.status === "claimed" && change.status !== "claimed")
      tell(tx, task.owner, `${nameOf(by)} set your task ${task.id} to ${change.status}. Stop working on it.`);
  }
  const { owner } = requireTask(tx.team, id);
  tx.append({
    type: "task.updated",
    agentId: actor,
    id: task.id,
    status: change.status,
    owner: change.status === "open" ? null : (owner ?? actor),
    note: change.note ?? null,
    dependsOn: change.dependsOn && checkedDependencies(tx.team, task.id, change.dependsOn),
    by,
  });
}

export function describeTask({ id, title, description }: TaskView): string {
  return `task ${id}: ${title}${description && `\n\n${description}`}`;
}
