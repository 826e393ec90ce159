import type { ReactNode } from "react";

export function Logo({ className = "size-5" }: { className?: string }): ReactNode {
  return (
    <svg viewBox="0 0 20 20" aria-hidden="true" className={`shrink-0 ${className}`}>
      <rect width="20" height="20" rx="5" className="fill-ink" />
      <path d="M6.5 6v8h7M6.5 10h7" fill="none" strokeWidth="1.2" className="stroke-page" />
      <g className="fill-page">
        <circle cx="6.5" cy="6" r="2" />
        <circle cx="13.5" cy="10" r="1.5" />
        <circle cx="13.5" cy="14" r="1.5" />
      </g>
    </svg>
  );
}
