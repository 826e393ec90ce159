"use client";

import { Fragment, type ReactNode, useEffect, useState } from "react";
import { CopyButton } from "./button.tsx";
import type { Token } from "./highlighter.ts";
import { LongText } from "./long-text.tsx";
import { showDirectionMarks } from "./plain-text.ts";

const MAX_HIGHLIGHTED = 20_000;
/** Text that still streams, or only scrolls past, is not worth highlighting. */
const HIGHLIGHT_DELAY_MS = 80;

/** Each line's coloured pieces, once the highlighter has loaded. Null until then, and for plain text. */
export function useHighlight(code: string, language: string | undefined): Token[][] | null {
  const [result, setResult] = useState<{ code: string; lines: Token[][] | null }>();
  useEffect(() => {
    if (!language || code.length > MAX_HIGHLIGHTED) return;
    const timer = setTimeout(() => {
      import("./highlighter.ts")
        .then(({ highlight }) => highlight(code, language))
        .then(
          (lines) => setResult({ code, lines }),
          () => setResult({ code, lines: null }),
        );
    }, HIGHLIGHT_DELAY_MS);
    return () => clearTimeout(timer);
  }, [code, language]);
  return result?.code === code ? result.lines : null;
}

export function Tokens({ tokens }: { tokens: Token[] }): ReactNode {
  return tokens.map(({ content, color, offset }) => (
    <span key={offset} style={{ color }}>
      {content}
    </span>
  ));
}

function Highlighted({ code, language }: { code: string; language?: string }): ReactNode {
  const lines = useHighlight(code, language);
  if (!lines) return code;
  return lines.map((tokens, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a line is known only by its number.
    <Fragment key={index}>
      {index > 0 && "\n"}
      <Tokens tokens={tokens} />
    </Fragment>
  ));
}

export function Preformatted({ children }: { children: ReactNode }): ReactNode {
  return (
    <pre
      // biome-ignore lint/a11y/noNoninteractiveTabindex: without focus, a keyboard cannot scroll it.
      tabIndex={0}
      className="code-text wrap-anywhere max-h-96 overflow-y-auto whitespace-pre-wrap rounded-md bg-panel px-3 py-2 text-ink"
    >
      {children}
    </pre>
  );
}

export function Code({ code, language }: { code: string; language?: string }): ReactNode {
  return (
    <div className="group/code relative min-w-0">
      <LongText text={code}>
        {(start) => (
          <Preformatted>
            <Highlighted code={showDirectionMarks(start)} language={language} />
          </Preformatted>
        )}
      </LongText>
      <span className="absolute top-1 right-1 flex rounded-md bg-panel opacity-0 focus-within:opacity-100 group-hover/code:opacity-100 max-md:hidden">
        <CopyButton text={code} />
      </span>
    </div>
  );
}

export function InlineCode({ children }: { children: ReactNode }): ReactNode {
  return (
    <code className="rounded-sm bg-ink/6 px-1 py-px font-mono text-xs [font-variant-ligatures:none]">
      {children}
    </code>
  );
}
