"use client";

import { PanelLeft } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { IconButton } from "./button.tsx";
import { cx } from "./class-names.ts";
import { Link } from "./link.tsx";

export const ShellContext = createContext({ inboxCount: 0, openDrawer: (): void => {} });

export interface PageProps {
  title: string;
  parent?: { label: string; href: string };
  /** Beside the title: filters, or facts. On a phone they get a line of their own. */
  toolbar?: ReactNode;
  actions?: ReactNode;
  tabs?: ReactNode;
  /** The content fills the page and scrolls its own panes. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, parent, toolbar, actions, tabs, fill, children }: PageProps): ReactNode {
  const { inboxCount, openDrawer } = use(ShellContext);
  return (
    <>
      <title>{`${inboxCount > 0 ? `(${inboxCount}) ` : ""}${title} · RBS Teams`}</title>
      <header className="flex shrink-0 items-center border-b max-md:flex-wrap max-md:pr-1 md:h-11 md:gap-4 md:pr-2 md:pl-4">
        <IconButton icon={PanelLeft} label="Open the menu" onClick={openDrawer} className="md:hidden" />
        <div className="flex min-w-16 items-center gap-2 max-md:flex-1">
          {parent && (
            <span className="flex max-w-48 shrink-0 gap-2 text-base text-muted max-md:hidden">
              <Link href={parent.href} className="truncate hover:text-ink">
                {parent.label}
              </Link>
              <span aria-hidden>/</span>
            </span>
          )}
          <h1 className="truncate font-semibold text-lg">{title}</h1>
        </div>
        {toolbar && (
          <div className="flex items-center gap-2 [scrollbar-width:none] *:shrink-0 max-md:order-last max-md:w-full max-md:flex-wrap max-md:pr-3 max-md:pb-2 max-md:pl-4 md:h-full md:max-w-[70%] md:shrink-0 md:overflow-x-auto">
            {toolbar}
          </div>
        )}
        <div className="ml-auto flex shrink-0 items-center gap-2 max-md:h-13 max-md:gap-1">{actions}</div>
      </header>
      {tabs}
      {fill ? (
        <div className="flex min-h-0 flex-1 flex-col">{children}</div>
      ) : (
        <Scroll label={title}>{children}</Scroll>
      )}
    </>
  );
}

/** A pane that scrolls alone, and that the keyboard can reach. */
export function Scroll({
  label,
  className,
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: without focus, a keyboard cannot scroll it.
      tabIndex={0}
      className={cx("relative flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto *:shrink-0", className)}
    >
      {children}
    </section>
  );
}

/** A centred column for forms and prose. */
export function Column({ children }: { children: ReactNode }): ReactNode {
  return <div className="mx-auto flex w-full max-w-190 flex-col gap-6 p-4 md:p-6">{children}</div>;
}

export interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-3">
      <div className="flex min-h-7 items-center justify-between gap-4">
        <div className="min-w-0">
          <h2 className="font-semibold text-base">{title}</h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}
