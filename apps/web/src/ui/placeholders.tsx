"use client";

import { messageOf } from "@rbs/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";

const CENTRED = "flex flex-1 flex-col items-center justify-center gap-3 px-6 py-12 text-center";
const SKELETON_WIDTHS = ["w-2/5", "w-3/5", "w-1/3", "w-1/2", "w-1/4", "w-2/3", "w-3/8", "w-5/12"];

/** One sentence, and the button that fills the place. */
export function Empty({
  icon: Icon,
  action,
  children,
}: {
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={CENTRED}>
      {Icon && <Icon className="size-6 text-muted" />}
      <p className="max-w-sm text-muted">{children}</p>
      {action && <div className="flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function Loading({ rows = 5 }: { rows?: number }): ReactNode {
  return (
    <div role="status" aria-label="Loading">
      {SKELETON_WIDTHS.slice(0, rows).map((width) => (
        <div key={width} className="flex h-9 items-center px-4">
          <div className={`h-3 rounded-sm bg-panel ${width}`} />
        </div>
      ))}
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry?: () => void }): ReactNode {
  return (
    <div role="alert" className={CENTRED}>
      <CircleAlert className="size-6 text-danger" />
      <p className="wrap-anywhere max-w-lg whitespace-pre-wrap">{messageOf(error)}</p>
      {onRetry && <Button onClick={onRetry}>Retry</Button>}
    </div>
  );
}

/** Skeleton rows, the error with Retry, or the answer. A failed refetch keeps the old answer. */
export function Loaded<Answer>({
  query,
  children,
}: {
  query: UseQueryResult<Answer>;
  children: (answer: Answer) => ReactNode;
}): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (query.error) return <ErrorState error={query.error} onRetry={() => void query.refetch()} />;
  return <Loading />;
}
