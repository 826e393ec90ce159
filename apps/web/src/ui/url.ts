"use client";

import { usePathname, useSearchParams } from "next/navigation";

export type UrlChanges = Record<string, string | number | null | undefined>;

/** This page's address with some parameters changed. An empty value removes one. */
export function urlWith(changes: UrlChanges): string {
  const url = new URL(window.location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === undefined || value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}

/** Changes parameters without a request. `push` makes it a step for the Back button. */
export function setUrlParams(changes: UrlChanges, mode: "push" | "replace" = "replace"): void {
  if (mode === "push") window.history.pushState(null, "", urlWith(changes));
  else window.history.replaceState(null, "", urlWith(changes));
}

/** Empty when absent. */
export function useUrlParam(name: string): string {
  return useSearchParams().get(name) ?? "";
}

/** The ID of `/sessions/ID` or `/repositories/ID`. In a static export `useParams` gives only the placeholder. */
export function usePathId(): string {
  return usePathname().split("/")[2] ?? "";
}
