"use client";

import type { AgentState, AgentView, SessionStatus } from "@rbs/protocol";
import {
  Circle,
  CircleCheck,
  CirclePause,
  CircleStop,
  CircleX,
  Diamond,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "./class-names.ts";
import { TONE_TEXT, type Tone } from "./tone.ts";

export type State = AgentState | "needs_person";

const LOOKS: Record<State, { icon: LucideIcon; word: string; tone: Tone }> = {
  working: { icon: LoaderCircle, word: "Working", tone: "working" },
  waiting: { icon: Circle, word: "Waiting", tone: "muted" },
  needs_person: { icon: Diamond, word: "Needs you", tone: "attention" },
  paused: { icon: CirclePause, word: "Paused", tone: "attention" },
  done: { icon: CircleCheck, word: "Done", tone: "success" },
  failed: { icon: CircleX, word: "Failed", tone: "danger" },
  stopped: { icon: CircleStop, word: "Stopped", tone: "muted" },
};

export function sessionState(status: SessionStatus): State {
  if (status === "running") return "working";
  return status === "waiting" ? "needs_person" : status;
}

export function agentState({ state, waitingFor }: AgentView): State {
  return state === "waiting" && waitingFor?.kind === "person" ? "needs_person" : state;
}

export function StateBadge({
  state,
  word,
  iconOnly,
  className,
}: {
  state: State;
  word?: string;
  iconOnly?: boolean;
  className?: string;
}): ReactNode {
  const { icon: Icon, tone, word: usual } = LOOKS[state];
  return (
    <span
      title={iconOnly ? (word ?? usual) : undefined}
      className={cx("relative inline-flex shrink-0 items-center gap-1.5", TONE_TEXT[tone], className)}
    >
      <Icon className={cx(state === "working" && "motion-safe:animate-spin")} />
      <span className={cx(iconOnly && "sr-only")}>{word ?? usual}</span>
    </span>
  );
}
