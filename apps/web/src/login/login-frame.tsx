import type { ReactNode } from "react";
import { Logo } from "@/shell/logo.tsx";

export function LoginFrame({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <main className="flex min-h-dvh justify-center bg-panel px-4 pt-[14dvh] pb-6">
      <title>{`${title} · RBS Teams`}</title>
      <div className="flex w-full max-w-90 flex-col gap-6">
        <p className="flex items-center justify-center gap-2 font-semibold text-lg">
          <Logo className="size-6" />
          RBS Teams
        </p>
        <div className="flex flex-col gap-4 rounded-md border bg-page p-6">
          <div>
            <h1 className="font-semibold text-lg">{title}</h1>
            {lead && <p className="text-muted">{lead}</p>}
          </div>
          {children}
        </div>
      </div>
    </main>
  );
}
