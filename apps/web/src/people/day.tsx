import type { ReactNode } from "react";

export function Day({ at }: { at: string | null }): ReactNode {
  if (at === null) return "Never";
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {date.toLocaleDateString(undefined, { dateStyle: "medium" })}
    </time>
  );
}
