"use client";

import type { ReactNode } from "react";
import { ErrorState, Page } from "@/ui/index.ts";

export default function PageError({ error, reset }: { error: Error; reset: () => void }): ReactNode {
  return (
    <Page title="Something went wrong">
      <ErrorState error={error} onRetry={reset} />
    </Page>
  );
}
