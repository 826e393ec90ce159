import { cacheHitRate, type Usage } from "@rbs/protocol";
import type { ReactNode } from "react";
import { formatDuration } from "@/ui/index.ts";

export function formatRate(rate: number | null): string {
  return rate === null ? "–" : `${Math.round(rate * 100)}%`;
}

export function formatCacheHits(usage: Usage): string {
  return formatRate(cacheHitRate(usage));
}

/** Two units where one would hide a difference: `1.5s`, `2m 10s`, `3h 5m`. */
export function formatTime(milliseconds: number): string {
  const ms = Math.round(milliseconds);
  if (ms === 0) return "0s";
  if (ms < 1000) return formatDuration(ms);
  if (ms < 60_000) return `${Math.floor(ms / 100) / 10}s`;
  const [large, small] = ms < 3_600_000 ? [60_000, 1000] : [3_600_000, 60_000];
  const rest = ms % large;
  return `${Math.floor(ms / large)}${large === 60_000 ? "m" : "h"}${rest < small ? "" : ` ${formatDuration(rest)}`}`;
}

export function Figure({
  name,
  value,
  note,
}: {
  name: string;
  value: ReactNode;
  note: ReactNode;
}): ReactNode {
  return (
    <>
      <span className="text-muted text-xs">{name}</span>
      <span className="truncate font-semibold text-lg">{value}</span>
      <span className="truncate text-muted text-xs">{note}</span>
    </>
  );
}

/** The gaps between the cells draw the lines. */
export const FIGURE_GRID = "grid grid-cols-2 gap-px overflow-hidden rounded-md border bg-line";
export const FIGURE_CELL = "flex min-w-0 flex-col gap-0.5 bg-page px-3 py-2.5 text-left";
