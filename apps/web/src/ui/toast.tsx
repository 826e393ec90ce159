"use client";

import { CircleAlert, CircleCheck } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";

interface Toast {
  id: number;
  text: string;
  tone: "success" | "danger";
}

let show: ((toast: Toast) => void) | undefined;
let lastId = 0;

export function toast(text: string, tone: Toast["tone"] = "success"): void {
  show?.({ id: ++lastId, text, tone });
}

export function Toasts(): ReactNode {
  const [toasts, setToasts] = useState<Toast[]>([]);
  useEffect(() => {
    show = (added) => {
      setToasts((shown) => [...shown.slice(-2), added]);
      const remove = (): void => setToasts((shown) => shown.filter(({ id }) => id !== added.id));
      setTimeout(remove, added.tone === "danger" ? 10_000 : 4000);
    };
  }, []);
  return (
    <div
      role="status"
      aria-live="polite"
      className="pointer-events-none fixed right-4 bottom-4 z-60 flex flex-col items-end gap-2 max-md:left-4"
    >
      {toasts.map(({ id, text, tone }) => (
        <p key={id} className="flex max-w-md gap-2 rounded-md border bg-page px-3 py-2 shadow-lg">
          {tone === "danger" ? (
            <CircleAlert className="mt-0.5 text-danger" />
          ) : (
            <CircleCheck className="mt-0.5 text-success" />
          )}
          <span className="wrap-anywhere line-clamp-6">{text}</span>
        </p>
      ))}
    </div>
  );
}
