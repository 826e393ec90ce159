import type { ReactNode } from "react";
import { ButtonLink, Empty } from "@/ui/index.ts";

export default function NotFound(): ReactNode {
  return (
    <main className="flex h-dvh flex-col">
      <title>Not found · RBS Teams</title>
      <h1 className="sr-only">Not found</h1>
      <Empty action={<ButtonLink href="/sessions">Go to sessions</ButtonLink>}>
        There is no page at this address.
      </Empty>
    </main>
  );
}
