import type { Reply } from "../model/index.ts";

const MAX_DISCARDS_IN_A_ROW = 5;

export type Verdict = { kind: "accept" } | { kind: "retry" | "compact" | "fail"; why: string };

/** Only an accepted reply is run or sent back. `discarded` counts those just before it that were not. */
export function judge({ stopReason, stopDetails }: Reply, discarded: number): Verdict {
  const retry = (why: string): Verdict =>
    discarded + 1 < MAX_DISCARDS_IN_A_ROW
      ? { kind: "retry", why }
      : { kind: "fail", why: `${why} That happened ${MAX_DISCARDS_IN_A_ROW} times in a row.` };

  switch (stopReason) {
    case "tool_use":
    case "end_turn":
    case "stop_sequence":
    case "pause_turn":
      return { kind: "accept" };
    case "max_tokens":
      return retry("The reply was cut off by the output token limit.");
    case "schema_enforcement_failed":
      return retry("The reply did not fit a tool's schema.");
    case "model_context_window_exceeded":
      return { kind: "compact", why: "The reply ran past the context window." };
    case "refusal": {
      const details = stopDetails ? ` ${JSON.stringify(stopDetails)}` : "";
      return {
        kind: "fail",
        why: `The model refused to answer.${details} Send a message to try another way.`,
      };
    }
    default:
      return { kind: "fail", why: `The model stopped for a reason that is unknown here: "${stopReason}".` };
  }
}
