import {
  EMPTY_OVERVIEW,
  foldOverview,
  OVERVIEW_EVENTS,
  type Overview,
  overviewOf,
  TIMELINE_EVENTS,
  type Timeline,
  TimelineBuilder,
  type TimelineQuery,
} from "@rbs/protocol";
import type { Runtime } from "../runtime.ts";
import { rememberedFold } from "./remembered-fold.ts";

const overviewStateOf = rememberedFold(OVERVIEW_EVENTS, () => EMPTY_OVERVIEW, foldOverview);
const timelineOf = rememberedFold(
  TIMELINE_EVENTS,
  () => new TimelineBuilder(),
  (builder, event) => {
    builder.apply(event);
    return builder;
  },
);

export async function sessionOverview(runtime: Runtime, sessionId: string): Promise<Overview> {
  return overviewOf(await overviewStateOf(runtime, sessionId));
}

export async function sessionTimeline(
  runtime: Runtime,
  sessionId: string,
  window: TimelineQuery = {},
): Promise<Timeline> {
  return (await timelineOf(runtime, sessionId)).view(window, Date.now());
}
