"use client";

import { Download } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Button } from "./button.tsx";
import { formatBytes } from "./format.ts";

const MAX_CHARACTERS = 40_000;
const MAX_LINES = 1000;

export function downloadText(filename: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.download = filename;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

function startOf(text: string): string {
  return text.slice(0, MAX_CHARACTERS).split("\n", MAX_LINES).join("\n");
}

/** Gives `children` a text that a page can bear. A longer one shows its start, its size and a download. */
export function LongText({
  text,
  children,
}: {
  text: string;
  children: (start: string) => ReactNode;
}): ReactNode {
  const start = useMemo(() => startOf(text), [text]);
  const cut = start.length < text.length;
  const bytes = useMemo(() => (cut ? new Blob([text]).size : 0), [cut, text]);
  return (
    <>
      {children(start)}
      {cut && (
        <p className="flex items-center gap-2 pt-1 text-muted text-xs">
          This is the start of {formatBytes(bytes)}.
          <Button variant="ghost" icon={Download} onClick={() => downloadText("text.txt", text)}>
            Download all
          </Button>
        </p>
      )}
    </>
  );
}
