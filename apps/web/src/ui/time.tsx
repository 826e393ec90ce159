"use client";

import { type ReactNode, useEffect, useState } from "react";
import { formatDuration } from "./format.ts";

function useAge(at: string, intervalMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return now - Date.parse(at);
}

/** How long ago, such as `4m`, with the full time as its title. */
export function Ago({ at, className }: { at: string; className?: string }): ReactNode {
  const age = useAge(at, 30_000);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()} className={className}>
      {age < 60_000 ? "now" : formatDuration(age)}
    </time>
  );
}

/** A running clock. */
export function Elapsed({ since }: { since: string }): ReactNode {
  const age = useAge(since, 1000);
  return age < 1000 ? "0s" : formatDuration(age);
}
