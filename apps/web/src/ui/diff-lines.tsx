"use client";

import { type ReactNode, useMemo, useState } from "react";
import { Button } from "./button.tsx";
import { cx } from "./class-names.ts";
import { Tokens, useHighlight } from "./code.tsx";
import { formatNumber, plural } from "./format.ts";
import { type DiffLine, parsePatch } from "./patch.ts";
import { showDirectionMarks } from "./plain-text.ts";

const LINES_PER_PAGE = 800;
const MAX_LINE_LENGTH = 2000;

/** Each of these is rendered for every line but a hunk's header. */
export interface DiffSlots {
  /** Before the line number. Give it a fixed width. */
  gutter?: (path: string, line: DiffLine) => ReactNode;
  /** At the line's right edge, on hover or focus. */
  lineActions?: (path: string, line: DiffLine) => ReactNode;
  /** For a change that is not made yet, whose place in its file is unknown. */
  unnumbered?: boolean;
  /** Under the line. */
  belowLine?: (path: string, line: DiffLine) => ReactNode;
}

const LOOKS = {
  added: { mark: "+", row: "bg-success/8", sign: "text-success" },
  removed: { mark: "−", row: "bg-danger/7", sign: "text-danger" },
  context: { mark: "", row: "", sign: "text-muted" },
};

export function DiffLines({
  path,
  patch,
  gutter,
  lineActions,
  belowLine,
  unnumbered,
}: { path: string; patch: string } & DiffSlots): ReactNode {
  const [limit, setLimit] = useState(LINES_PER_PAGE);
  const all = useMemo(() => parsePatch(showDirectionMarks(patch)), [patch]);
  const lines = useMemo(() => all.slice(0, limit), [all, limit]);
  const code = useMemo(
    () => lines.map(({ kind, text }) => (kind === "hunk" ? "" : text.slice(0, MAX_LINE_LENGTH))).join("\n"),
    [lines],
  );
  const tokens = useHighlight(code, path.split(".").pop());
  if (all.length === 0) return <p className="px-3 py-2 text-muted text-xs">No lines changed.</p>;

  const renderLine = (line: DiffLine, index: number): ReactNode => {
    if (line.kind === "hunk")
      return (
        index > 0 && (
          <div key={index} className="truncate bg-panel px-3 text-muted">
            {line.text.slice(0, 200)}
          </div>
        )
      );
    const { mark, row, sign } = LOOKS[line.kind];
    const hidden = line.text.length - MAX_LINE_LENGTH;
    const coloured = tokens?.[index];
    return (
      <div key={index} data-line={line.newLine ?? undefined}>
        <div className={cx("group/line relative flex", row)}>
          {gutter?.(path, line)}
          {!unnumbered && (
            <span className="w-10 shrink-0 select-none text-right text-muted">
              {line.newLine ?? line.oldLine}
            </span>
          )}
          <span className={cx("w-6 shrink-0 select-none text-center", sign)}>{mark}</span>
          <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-3">
            {coloured ? <Tokens tokens={coloured} /> : line.text.slice(0, MAX_LINE_LENGTH)}
            {hidden > 0 && (
              <span className="font-sans text-muted"> … and {plural(hidden, "more character")}</span>
            )}
          </span>
          {lineActions && (
            <span className="absolute top-0 right-1 z-1 flex font-sans opacity-0 focus-within:opacity-100 group-hover/line:opacity-100">
              {lineActions(path, line)}
            </span>
          )}
        </div>
        {belowLine?.(path, line)}
      </div>
    );
  };

  return (
    <div>
      <div className="code-text bg-page text-ink">{lines.map(renderLine)}</div>
      {all.length > limit && (
        <Button variant="ghost" className="m-1" onClick={() => setLimit(limit + LINES_PER_PAGE)}>
          Show more of {formatNumber(all.length - limit)} further lines
        </Button>
      )}
    </div>
  );
}
