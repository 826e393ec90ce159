import { firstLine, LEAD, Refusal, type Sender, type SpawnTeammate, teammates } from "@rbs/protocol";
import { matchRole, type Role, unknownNameMessage, type Workspace } from "@rbs/workspace";
import { deliver } from "./mailbox.ts";
import { nameOf, requireAgent, setState, type TeamTx } from "./states.ts";

const MAX_TEAMMATES = 2000;
const RESERVED_NAMES = new Set([LEAD, "all", "system"]);

export interface Spawned {
  name: string;
  role: string;
  /** Why that role was picked. */
  why: string;
}

function chooseRole(
  workspace: Workspace,
  { role, capabilities }: SpawnTeammate,
): { role: Role; why: string } {
  const names = workspace.roles.map(({ name }) => name);
  if (role) {
    const named = workspace.roles.find(({ name }) => name === role);
    if (!named) throw new Refusal("invalid", unknownNameMessage("role", role, names));
    return { role: named, why: "It was asked for by name." };
  }
  const match = matchRole(workspace.roles, capabilities ?? []);
  if (!match) throw new Refusal("invalid", "This workspace defines no role.");
  return match;
}

export function spawn(
  tx: TeamTx,
  workspace: Workspace,
  request: SpawnTeammate,
  by: Sender,
  callId: string | null,
): Spawned {
  const { name, prompt } = request;
  // Names become branches, and some file systems ignore case.
  const lower = name.toLowerCase();
  if (RESERVED_NAMES.has(lower)) throw new Refusal("invalid", `"${name}" is reserved. Pick another name.`);
  if (tx.team.agents.some(({ id }) => id.toLowerCase() === lower))
    throw new Refusal(
      "conflict",
      `There is already a teammate named "${name}". Message it, or pick another name.`,
    );
  if (teammates(tx.team).length >= MAX_TEAMMATES)
    throw new Refusal("conflict", `A session holds at most ${MAX_TEAMMATES} teammates.`);

  const { role, why } = chooseRole(workspace, request);
  const lead = requireAgent(tx.team, LEAD);
  tx.append({
    type: "agent.spawned",
    agentId: name,
    kind: "teammate",
    role: role.name,
    parentId: LEAD,
    callId,
    description: firstLine(prompt, 120),
    capabilities: [...new Set([...role.capabilities, ...(request.capabilities ?? [])])],
    model: role.model ?? null,
    head: lead.head,
    needsPlan: request.needsPlan ?? false,
    by,
  });
  deliver(tx, name, { from: by, kind: "message", text: prompt });
  if (lead.state === "paused" && lead.cause === "session")
    setState(tx, name, { state: "paused", detail: lead.detail, cause: "session" });
  if (by.kind === "person") {
    const joined = `${nameOf(by)} added the teammate ${name} (${role.name}), who will report to you. Its job:\n\n${prompt}`;
    deliver(tx, LEAD, { from: by, kind: "notice", text: joined });
  }
  return { name, role: role.name, why };
}
