"use client";

import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "./class-names.ts";
import { TONE_TEXT, type Tone } from "./tone.ts";

const ICONS = {
  muted: Info,
  working: Info,
  attention: TriangleAlert,
  success: CircleCheck,
  danger: CircleAlert,
};

export interface NoticeProps {
  tone?: Tone;
  /** A line across its pane, instead of a box. */
  bar?: boolean;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "muted", bar, action, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      className={cx(
        "flex shrink-0 items-center gap-3 bg-panel",
        bar ? "min-h-9 border-b py-1 pr-2 pl-4" : "rounded-md border px-3 py-2",
      )}
    >
      <div className="flex min-w-0 flex-1 gap-2">
        <Icon className={cx("mt-0.5", TONE_TEXT[tone])} />
        <div className={cx("wrap-anywhere min-w-0 flex-1", bar && "line-clamp-3")}>{children}</div>
      </div>
      {action}
    </div>
  );
}

export function Tag({
  tone = "muted",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <span
      title={title}
      className={cx(
        "inline-flex h-5 max-w-full shrink-0 items-center gap-1 truncate rounded-md border px-1.5 font-normal text-xs",
        TONE_TEXT[tone],
      )}
    >
      {children}
    </span>
  );
}
