import { firstLine } from "@rbs/protocol";
import { ArrowRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { stepHref, useSession } from "@/session/session-context.tsx";
import { useEvents } from "@/session/use-events.ts";
import { senderName } from "@/transcript/message-box.tsx";
import { Ago, Button, ErrorState, Link, Loading, withoutMarkdown } from "@/ui/index.ts";

const MESSAGES_PER_PAGE = 100;

/** Everything that was said within the team, newest first. */
export function Messages(): ReactNode {
  const { id } = useSession();
  const [{ events, ready, hasOlder, loading, error }, pages] = useEvents({ types: ["message.sent"] });
  const [limit, setLimit] = useState(MESSAGES_PER_PAGE);
  if (!ready) return error ? <ErrorState error={error} onRetry={() => void pages.retry()} /> : <Loading />;
  const showEarlier = (): void => {
    setLimit(limit + MESSAGES_PER_PAGE);
    if (events.length < limit + MESSAGES_PER_PAGE) void pages.loadOlder();
  };
  return (
    <div className="flex flex-col">
      {events
        .filter((event) => event.type === "message.sent")
        .slice(-limit)
        .reverse()
        .map(({ seq, from, agentId, at, text }) => (
          <Link
            key={seq}
            href={stepHref(id, agentId, seq)}
            className="flex flex-col gap-0.5 border-b px-4 py-2 hover:bg-panel"
          >
            <span className="flex items-center gap-1 text-muted text-xs">
              <span className="truncate font-semibold text-ink">{senderName(from)}</span>
              <ArrowRight aria-label="to" className="size-3" />
              <span className="flex-1 truncate">{agentId}</span>
              <Ago at={at} />
            </span>
            <span className="wrap-anywhere line-clamp-2">{withoutMarkdown(firstLine(text, 240))}</span>
          </Link>
        ))}
      {(hasOlder || events.length > limit) && (
        <Button variant="ghost" className="m-2" busy={loading} onClick={showEarlier}>
          Show earlier messages
        </Button>
      )}
    </div>
  );
}
