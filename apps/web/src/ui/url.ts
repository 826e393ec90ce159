"use client";

import { usePathname, useSearchParams } from "next/navigation";
import { useEffect } from "react";

export type UrlChanges = Record<string, string | number | null | undefined>;
type HistoryMode = "push" | "replace";

/** Addresses that the router has yet to catch up with. As it renders one, it writes that back over any newer one. */
let awaited: string[] = [];

function latestAddress(): string {
  const { href } = window.location;
  return (awaited.includes(href) && awaited.at(-1)) || href;
}

/** This page's address with some parameters changed. An empty value removes one. */
export function urlWith(changes: UrlChanges): string {
  const url = new URL(latestAddress());
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === undefined || value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}

/** Goes to this page with other parameters, without a request. `push` makes it a step for the Back button. */
export function setAddress(href: string, mode: HistoryMode): void {
  if (!awaited.includes(window.location.href)) awaited = [];
  window.history[`${mode}State`](null, "", href);
  awaited.push(window.location.href);
}

export function setUrlParams(changes: UrlChanges, mode: HistoryMode = "replace"): void {
  setAddress(urlWith(changes), mode);
}

/** Rendered once. It ends the wait when the router has caught up, or the user has gone back or forward. */
export function AddressFollower(): null {
  const params = useSearchParams();
  useEffect(() => {
    const last = awaited.at(-1);
    if (last && String(new URL(last).searchParams) === String(params)) awaited = [];
  }, [params]);
  useEffect(() => {
    const forget = (): void => void awaited.splice(0);
    window.addEventListener("popstate", forget);
    return () => window.removeEventListener("popstate", forget);
  }, []);
  return null;
}

/** Empty when absent. */
export function useUrlParam(name: string): string {
  return useSearchParams().get(name) ?? "";
}

/** The ID of `/sessions/ID` or `/repositories/ID`. In a static export `useParams` gives only the placeholder. */
export function usePathId(): string {
  return usePathname().split("/")[2] ?? "";
}
