import {
  type AgentView,
  type ApprovalView,
  formatCost,
  memberIdOf,
  members,
  type Overview,
} from "@rbs/protocol";
import type { ReactNode } from "react";
import { stepHref, useSession } from "@/session/session-context.tsx";
import { agentState, plural, StateBadge, Tag } from "@/ui/index.ts";
import { Aside, List, Main } from "./list.tsx";

const MEMORY_WORDS: Record<string, string> = { save: "Saved", update: "Updated", delete: "Deleted" };

export function Problems({ overview: { errors, failedCalls } }: { overview: Overview }): ReactNode {
  const { id } = useSession();
  const list = (title: string, { count, items }: Overview["errors"], empty?: string): ReactNode => (
    <List title={title} count={count} items={items.toReversed()} empty={empty}>
      {({ agentId, seq, text }) => ({
        href: stepHref(id, agentId, seq),
        cells: (
          <>
            <Main text={text} />
            <Aside>{agentId}</Aside>
          </>
        ),
      })}
    </List>
  );
  return (
    <>
      {list("Errors", errors, failedCalls.count === 0 ? "Nothing went wrong." : undefined)}
      {list("Failed tool calls", failedCalls)}
    </>
  );
}

export function MemoryWritten({ memory }: { memory: Overview["memory"] }): ReactNode {
  const { id } = useSession();
  return (
    <List title="Memory written" {...memory}>
      {({ agentId, seq, action, file, text }) => ({
        href: stepHref(id, agentId, seq),
        cells: (
          <>
            <Tag>{MEMORY_WORDS[action]}</Tag>
            <Main text={text} />
            <Aside>{file}</Aside>
          </>
        ),
      })}
    </List>
  );
}

function AnswerTag({ kind, answer }: ApprovalView): ReactNode {
  if (!answer) return <Tag tone="attention">Open</Tag>;
  if (!answer.by) return <Tag>Withdrawn</Tag>;
  if (!answer.approved) return <Tag tone="danger">Declined</Tag>;
  return <Tag tone="success">{kind === "question" ? "Answered" : "Approved"}</Tag>;
}

function askedText({ text, tool }: ApprovalView): string {
  const command = (tool?.input as { command?: unknown } | undefined)?.command;
  return (
    typeof command === "string" ? command : tool ? `${tool.name} ${JSON.stringify(tool.input)}` : text
  ).slice(0, 300);
}

export function Approvals(): ReactNode {
  const { id, team } = useSession();
  return (
    <List title="Approvals and questions" items={team.approvals}>
      {(approval) => ({
        href: stepHref(id, approval.agentId, approval.seq),
        cells: (
          <>
            <AnswerTag {...approval} />
            <Main code={approval.kind === "tool"} text={askedText(approval)} />
            <Aside>{approval.answer?.by?.name ?? approval.agentId}</Aside>
          </>
        ),
      })}
    </List>
  );
}

export function CostByAgent(): ReactNode {
  const { path, team } = useSession();
  const withSubagents = (member: AgentView): AgentView => {
    const spends = team.agents.filter(({ id }) => memberIdOf(id) === member.id).map(({ spend }) => spend);
    const sum = (name: "usd" | "steps" | "unpricedSteps"): number =>
      spends.reduce((total, spend) => total + spend[name], 0);
    return {
      ...member,
      spend: { ...member.spend, usd: sum("usd"), steps: sum("steps"), unpricedSteps: sum("unpricedSteps") },
    };
  };
  const agents = members(team).length > 1 ? members(team).map(withSubagents) : [];
  return (
    <List title="Cost by agent" items={agents.toSorted((a, b) => b.spend.usd - a.spend.usd)}>
      {(agent) => ({
        href: `${path}?agent=${encodeURIComponent(agent.id)}`,
        cells: (
          <>
            <StateBadge iconOnly state={agentState(agent)} />
            <span className="max-w-[40%] truncate">{agent.id}</span>
            <span className="w-0 flex-1 truncate text-muted">{agent.description}</span>
            <Aside>{plural(agent.spend.steps, "step")}</Aside>
            <span className="min-w-12 text-right">{formatCost(agent.spend)}</span>
          </>
        ),
      })}
    </List>
  );
}
