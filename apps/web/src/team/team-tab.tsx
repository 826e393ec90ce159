import { type ReactNode, useState } from "react";
import { useSession } from "@/session/session-context.tsx";
import { Button, plural, Scroll, Section, useViewport } from "@/ui/index.ts";
import { AgentCard } from "./agent-card.tsx";
import { Board } from "./board.tsx";
import { MergeQueue } from "./merge-queue.tsx";
import { Messages } from "./messages.tsx";
import { SpawnButton } from "./spawn-button.tsx";

const CARDS_PER_PAGE = 60;

export function TeamTab(): ReactNode {
  const { team } = useSession();
  const wide = useViewport() === "wide";
  const [limit, setLimit] = useState(CARDS_PER_PAGE);
  // A subagent is part of the team only while it runs.
  const agents = team.agents.filter(
    ({ kind, state }) => kind !== "subagent" || state === "working" || state === "waiting",
  );
  const heading = (
    <h2 className="flex h-11 shrink-0 items-center border-b px-4 font-semibold text-base">Messages</h2>
  );
  return (
    <div className="flex min-h-0 flex-1">
      <Scroll label="Team">
        <div className="flex flex-col gap-6 p-4">
          <Section title="Agents" actions={<SpawnButton />}>
            <div className="grid grid-cols-[repeat(auto-fill,minmax(260px,1fr))] gap-3">
              {agents.slice(0, limit).map((agent) => (
                <AgentCard key={agent.id} agent={agent} />
              ))}
            </div>
            {agents.length > limit && (
              <Button className="self-start" onClick={() => setLimit(limit + CARDS_PER_PAGE)}>
                Show more of {plural(agents.length - limit, "further agent")}
              </Button>
            )}
          </Section>
          <Board />
          <Section title="Merge queue">
            <MergeQueue />
          </Section>
        </div>
        {!wide && (
          <section aria-label="Messages">
            {heading}
            <Messages />
          </section>
        )}
      </Scroll>
      {wide && (
        <div className="flex w-90 flex-col border-l">
          {heading}
          <Scroll label="Messages">
            <Messages />
          </Scroll>
        </div>
      )}
    </div>
  );
}
