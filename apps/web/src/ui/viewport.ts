"use client";

import { useSyncExternalStore } from "react";

export type Viewport = "phone" | "narrow" | "wide";

function subscribe(onChange: () => void): () => void {
  window.addEventListener("resize", onChange);
  return () => window.removeEventListener("resize", onChange);
}

function currentViewport(): Viewport {
  if (window.innerWidth < 768) return "phone";
  return window.innerWidth < 1200 ? "narrow" : "wide";
}

export function useViewport(): Viewport {
  return useSyncExternalStore(subscribe, currentViewport, () => "wide");
}
