import { z } from "zod";
import type { TimelineQuery } from "../api/review.ts";
import { type EventType, LEAD, type SessionEvent } from "../events/index.ts";
import { firstLine } from "../team/index.ts";

export const SpanKind = z.enum(["model", "tool", "waiting"]);
export type SpanKind = z.infer<typeof SpanKind>;

/** `count` is above one where neighbours too small to see were joined. Then the longest names it. */
const Drawn = z.object({ seq: z.number(), label: z.string(), start: z.number(), count: z.number() });

export const TimelineSpan = Drawn.extend({ kind: SpanKind, end: z.number(), failed: z.boolean() });
export type TimelineSpan = z.infer<typeof TimelineSpan>;

/** `from` is the agent that spawned or wrote; null for a person. */
export const TimelineMark = Drawn.extend({ kind: z.enum(["spawn", "message"]), from: z.string().nullable() });
export type TimelineMark = z.infer<typeof TimelineMark>;

export const TimelineLane = z.object({
  agentId: z.string(),
  spans: z.array(TimelineSpan),
  marks: z.array(TimelineMark),
  /** Over the whole session, whatever the window. */
  totalMs: z.record(SpanKind, z.number()),
});
export type TimelineLane = z.infer<typeof TimelineLane>;

/** Times are milliseconds from the start, with every long stretch in which nobody worked cut short. */
export const Timeline = z.object({
  durationMs: z.number(),
  lanes: z.array(TimelineLane),
  breaks: z.array(z.object({ at: z.number(), skippedMs: z.number() })),
});
export type Timeline = z.infer<typeof Timeline>;

export const TIMELINE_EVENTS: EventType[] = [
  "agent.spawned",
  "agent.state",
  "message.sent",
  "model.request",
  "model.reply",
  "tool.started",
  "tool.finished",
  "sandbox.prepared",
  "check.ran",
  "session.forked",
];

/** States are stored. Raise this when `TimelineBuilder` would hold another for the same log. */
export const TIMELINE_FORMAT = 1;

const LONGEST_IDLE_MS = 30_000;
const BREAK_MS = 1000;
const LABEL_LENGTH = 100;
/** A window is drawn in about this many shapes, shared between its lanes. */
const SHAPES = 2400;
const MAX_SHAPES_PER_LANE = 400;
const MIN_SHAPES_PER_LANE = 20;

interface Lane extends TimelineLane {
  /** Spans that have begun, by `model`, `waiting` or a call's id. */
  open: Map<string, TimelineSpan>;
}

interface StoredTimeline {
  lanes: (TimelineLane & { open: [string, TimelineSpan][] })[];
  working: string[];
  breaks: Timeline["breaks"];
  origin: number | undefined;
  now: number;
}

/** Takes a log's events in order. It grows in place, since a long session has tens of thousands of spans. */
export class TimelineBuilder {
  private readonly lanes = new Map<string, Lane>();
  private readonly working = new Set<string>();
  private breaks: Timeline["breaks"] = [];
  /** The wall-clock time of the timeline's zero. A break moves it. */
  private origin: number | undefined;
  private now = 0;

  static fromText(text: string): TimelineBuilder {
    const { lanes, working, breaks, origin, now }: StoredTimeline = JSON.parse(text);
    const builder = new TimelineBuilder();
    for (const lane of lanes) builder.lanes.set(lane.agentId, { ...lane, open: new Map(lane.open) });
    for (const agentId of working) builder.working.add(agentId);
    builder.breaks = breaks;
    builder.origin = origin;
    builder.now = now;
    return builder;
  }

  toText(): string {
    const { breaks, origin, now } = this;
    const lanes = [...this.lanes.values()].map((lane) => ({ ...lane, open: [...lane.open] }));
    return JSON.stringify({
      lanes,
      working: [...this.working],
      breaks,
      origin,
      now,
    } satisfies StoredTimeline);
  }

  apply(event: SessionEvent): void {
    this.advance(Date.parse(event.at), event.type === "session.forked");
    if (event.agentId === null) return;
    const lane = this.laneOf(event.agentId);
    const { seq } = event;
    const mark = (kind: TimelineMark["kind"], from: string | null, text: string): void =>
      void lane.marks.push({
        kind,
        from,
        seq,
        start: this.now,
        label: firstLine(text, LABEL_LENGTH),
        count: 1,
      });
    switch (event.type) {
      case "agent.spawned":
        this.working.add(lane.agentId);
        if (lane.agentId !== LEAD) mark("spawn", event.parentId, `Spawned: ${event.description}`);
        break;
      case "message.sent":
        if (event.from.kind === "person") mark("message", null, `${event.from.person.name}: ${event.text}`);
        if (event.from.kind === "agent")
          mark("message", event.from.agentId, `${event.from.agentId}: ${event.text}`);
        break;
      case "agent.state": {
        // A call that waits for a person does no work until it is answered.
        for (const key of lane.open.keys())
          if (key === "waiting" || event.state !== "working") this.close(lane, key, event.state === "failed");
        if (event.state === "working") this.working.add(lane.agentId);
        else this.working.delete(lane.agentId);
        if (event.state === "waiting" || event.state === "paused")
          this.begin(lane, "waiting", "waiting", seq, event.detail ?? "Waiting");
        break;
      }
      case "model.request":
        this.begin(lane, "model", "model", seq, event.model);
        break;
      case "model.reply":
        this.close(lane, "model", event.discarded !== undefined && event.discarded !== "summary", seq);
        break;
      case "tool.started":
        this.begin(
          lane,
          event.callId,
          event.name === "Task" ? "waiting" : "tool",
          seq,
          `${event.name} ${event.summary}`,
        );
        break;
      case "tool.finished":
        this.close(lane, event.callId, event.isError);
        break;
      case "sandbox.prepared":
      case "check.ran":
        // A merge's check is within that call's span.
        if (lane.open.size > 0) break;
        this.begin(
          lane,
          "command",
          "tool",
          seq,
          event.command,
          Math.max(lane.spans.at(-1)?.end ?? 0, this.now - event.durationMs),
        );
        this.close(lane, "command", !event.ok);
        break;
    }
  }

  /** The part between `from` and `to`, in a bounded number of shapes. While anyone works, it runs on to `wallClock`. */
  view({ from = 0, to }: TimelineQuery, wallClock: number): Timeline {
    const durationMs = Math.max(
      1,
      this.now,
      this.working.size > 0 ? wallClock - (this.origin ?? wallClock) : 0,
    );
    const end = Math.min(to ?? durationMs, durationMs);
    const perLane = Math.min(MAX_SHAPES_PER_LANE, Math.max(MIN_SHAPES_PER_LANE, SHAPES / this.lanes.size));
    const grain = (end - from) / perLane;
    const lanes = [...this.lanes.values()].map(({ agentId, spans, marks, open }): TimelineLane => {
      const all = [...spans, ...[...open.values()].map((span) => ({ ...span, end: durationMs }))].sort(
        (a, b) => a.start - b.start,
      );
      return {
        agentId,
        spans: joinSpans(
          all.filter((span) => span.end >= from && span.start <= end),
          grain,
          perLane,
        ),
        marks: joinMarks(
          marks.filter(({ start }) => start >= from && start <= end),
          grain * 2,
        ),
        totalMs: { model: timeIn(all, "model"), tool: timeIn(all, "tool"), waiting: timeIn(all, "waiting") },
      };
    });
    return { durationMs, lanes, breaks: this.breaks.filter(({ at }) => at >= from && at <= end).slice(-100) };
  }

  /** Never goes back, though workers' clocks differ and events are committed late. */
  private advance(at: number, isFork: boolean): void {
    this.origin ??= at;
    const gap = at - this.origin - this.now;
    if ((this.working.size === 0 && gap > LONGEST_IDLE_MS) || (isFork && gap > BREAK_MS)) {
      this.breaks.push({ at: this.now + BREAK_MS / 2, skippedMs: gap - BREAK_MS });
      this.origin += gap - BREAK_MS;
    }
    this.now = Math.max(this.now, at - this.origin);
  }

  private laneOf(agentId: string): Lane {
    const lane = this.lanes.get(agentId) ?? {
      agentId,
      spans: [],
      marks: [],
      open: new Map(),
      totalMs: { model: 0, tool: 0, waiting: 0 },
    };
    this.lanes.set(agentId, lane);
    return lane;
  }

  private begin(
    lane: Lane,
    key: string,
    kind: SpanKind,
    seq: number,
    text: string,
    start: number = this.now,
  ): void {
    this.close(lane, key, true);
    lane.open.set(key, {
      kind,
      seq,
      label: firstLine(text, LABEL_LENGTH),
      start,
      end: start,
      failed: false,
      count: 1,
    });
  }

  private close(lane: Lane, key: string, failed: boolean, seq?: number): void {
    const span = lane.open.get(key);
    if (!span) return;
    lane.open.delete(key);
    lane.spans.push({ ...span, end: this.now, failed, seq: seq ?? span.seq });
  }
}

/** Overlapping spans, such as those of subagents that run together, count once. */
function timeIn(spans: TimelineSpan[], kind: SpanKind): number {
  let total = 0;
  let reached = 0;
  for (const span of spans) {
    if (span.kind !== kind || span.end <= reached) continue;
    total += span.end - Math.max(span.start, reached);
    reached = span.end;
  }
  return total;
}

function joinSpans(spans: TimelineSpan[], grain: number, most: number): TimelineSpan[] {
  if (spans.length <= most) return spans;
  const joined: TimelineSpan[] = [];
  let longest = 0;
  for (const span of spans) {
    const last = joined.at(-1);
    const length = span.end - span.start;
    if (!last || span.start - last.start >= grain) {
      joined.push({ ...span });
      longest = length;
      continue;
    }
    if (length > longest) Object.assign(last, { kind: span.kind, label: span.label, seq: span.seq });
    longest = Math.max(longest, length);
    Object.assign(last, {
      end: Math.max(last.end, span.end),
      failed: last.failed || span.failed,
      count: last.count + 1,
    });
  }
  return joined;
}

function joinMarks(marks: TimelineMark[], grain: number): TimelineMark[] {
  const joined: TimelineMark[] = [];
  for (const mark of marks) {
    const last = joined.at(-1);
    if (last && mark.start - last.start < grain) last.count++;
    else joined.push({ ...mark });
  }
  return joined;
}
