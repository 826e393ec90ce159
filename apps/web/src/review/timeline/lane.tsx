import type { SpanKind, TimelineLane, TimelineMark, TimelineSpan } from "@rbs/protocol";
import type { KeyboardEvent, ReactNode } from "react";
import { stepHref, useSession } from "@/session/session-context.tsx";
import { cx, Link } from "@/ui/index.ts";
import { formatTime } from "../figures.tsx";
import { percentAt, type TimeWindow } from "./time-window.ts";

export const SPAN_LOOKS: Record<SpanKind, { word: string; colour: string }> = {
  model: { word: "Model", colour: "bg-working" },
  tool: { word: "Tools", colour: "bg-success" },
  waiting: { word: "Waiting", colour: "bg-[color-mix(in_srgb,var(--muted)_35%,var(--page))]" },
};

export const MARK_LOOKS: Record<TimelineMark["kind"], { word: string; shape: string }> = {
  spawn: { word: "Spawn", shape: "rotate-45 bg-ink" },
  message: { word: "Message", shape: "rounded-full bg-attention" },
};

/** A span wider than this, in percent of the window, shows its name. */
const NAMED_FROM = 7;

function describe(item: TimelineSpan | TimelineMark): string {
  const more = item.count > 1 ? `, and ${item.count - 1} more` : "";
  if (!("end" in item)) return item.label + more;
  return `${item.label}${more} (${formatTime(item.end - item.start)}${item.failed ? ", failed" : ""})`;
}

/** A lane is one stop for Tab. The arrows move along it, and to the lanes above and below. */
function walk(event: KeyboardEvent<HTMLElement>): void {
  const link = event.currentTarget;
  const lanes = [...document.querySelectorAll("[data-lane]:has(a)")];
  const nearestIn = (offset: number): Element | undefined => {
    const links = [
      ...(lanes[lanes.findIndex((lane) => lane.contains(link)) + offset]?.querySelectorAll("a") ?? []),
    ];
    return links.findLast(({ offsetLeft }) => offsetLeft <= link.offsetLeft) ?? links[0];
  };
  const moves: Record<string, () => Element | null | undefined> = {
    ArrowLeft: () => link.previousElementSibling,
    ArrowRight: () => link.nextElementSibling,
    ArrowUp: () => nearestIn(-1),
    ArrowDown: () => nearestIn(1),
  };
  const next = event.shiftKey ? null : moves[event.key]?.();
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

export interface LaneProps {
  lane: TimelineLane;
  window: TimeWindow;
  onPoint: (description: string) => void;
}

export function Lane({ lane: { agentId, spans, marks }, window, onPoint }: LaneProps): ReactNode {
  const { id } = useSession();
  const items = [...spans, ...marks]
    .filter((item) => item.start <= window.to && ("end" in item ? item.end : item.start) >= window.from)
    .sort((a, b) => a.start - b.start);
  return (
    <div data-lane={agentId} className="relative h-9 max-md:h-11">
      {items.map((item, index) => {
        const left = percentAt(window, item.start);
        const description = describe(item);
        const link = {
          href: stepHref(id, agentId, item.seq),
          "aria-label": `${agentId}: ${description}`,
          title: description,
          tabIndex: index === 0 ? 0 : -1,
          draggable: false,
          onKeyDown: walk,
          onFocus: () => onPoint(`${agentId}: ${description}`),
          onPointerEnter: () => onPoint(`${agentId}: ${description}`),
        };
        const key = `${item.kind} ${item.seq}`;
        if (!("end" in item))
          return (
            <Link
              key={key}
              {...link}
              style={{ left: `${left}%` }}
              className="absolute top-0 z-1 -ml-1.5 flex size-3 items-center justify-center focus-visible:outline-offset-0"
            >
              <span className={cx("size-1.75", MARK_LOOKS[item.kind].shape)} />
            </Link>
          );
        const width = percentAt(window, item.end) - left;
        const isWait = item.kind === "waiting";
        return (
          <Link
            key={key}
            {...link}
            style={{ left: `${left}%`, width: `max(2px, ${width}% - 1px)` }}
            className={cx(
              "absolute top-3 bottom-1.5 flex items-center overflow-hidden rounded-xs text-xs hover:ring-1 hover:ring-ink focus-visible:z-2 focus-visible:outline-offset-1",
              isWait ? "text-ink" : "text-page",
              item.failed && item.count === 1 && !isWait ? "bg-danger" : SPAN_LOOKS[item.kind].colour,
              item.failed && item.count > 1 && "border-danger border-b-3",
            )}
          >
            {width >= NAMED_FROM && <span className="truncate px-1.5 max-md:hidden">{item.label}</span>}
          </Link>
        );
      })}
    </div>
  );
}
