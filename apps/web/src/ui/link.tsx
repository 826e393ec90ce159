"use client";

import NextLink from "next/link";
import { useRouter } from "next/navigation";
import { type ComponentProps, type ReactNode, useEffect } from "react";
import { setAddress } from "./url.ts";

export type LinkProps = ComponentProps<"a"> & { href: string };

export const TEXT_LINK =
  "text-accent underline decoration-accent/40 underline-offset-2 hover:decoration-accent";

/** A link within the dashboard. One that changes only this page's parameters makes no request. */
export function Link({ href, ...rest }: LinkProps): ReactNode {
  const stayOnPage = (event: { preventDefault(): void }): void => {
    if (new URL(href, window.location.href).pathname !== window.location.pathname) return;
    event.preventDefault();
    setAddress(href, "push");
  };
  return <NextLink href={href} prefetch={false} onNavigate={stayOnPage} {...rest} />;
}

/** Null for anything but a web or mail address, such as a script link. */
export function safeHref(href: string): string | null {
  try {
    const url = new URL(href);
    return ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : null;
  } catch {
    return null;
  }
}

/** A link to another site, safe for an address from a model or a repository. */
export function ExternalLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const safe = safeHref(href);
  if (!safe) return children;
  return (
    <a href={safe} title={safe} target="_blank" rel="noopener noreferrer nofollow" className={TEXT_LINK}>
      {children}
    </a>
  );
}

export function Redirect({ to }: { to: string }): ReactNode {
  const router = useRouter();
  useEffect(() => router.replace(to), [router, to]);
  return null;
}
