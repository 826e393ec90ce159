import { mapStrings } from "./map-strings.ts";
import { secretForms } from "./secret-forms.ts";

const MASK = "***";

export interface MaskStream {
  /** Returns what is safe to show. An end that could begin a secret is held back. */
  push(chunk: string): string;
  end(): string;
}

export interface Masker {
  mask(text: string): string;
  maskDeep<Json>(json: Json): Json;
  stream(): MaskStream;
}

interface Span {
  start: number;
  end: number;
}

/** Overlapping secrets become one span; replacing them in turn would leave part of the second. */
function findSpans(text: string, forms: string[]): Span[] {
  const found: Span[] = [];
  for (const form of forms)
    for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + 1))
      found.push({ start, end: start + form.length });
  const spans: Span[] = [];
  for (const span of found.sort((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return spans;
}

function cover(text: string, spans: Span[]): string {
  let masked = "";
  let copied = 0;
  for (const { start, end } of spans) {
    masked += text.slice(copied, start) + MASK;
    copied = end;
  }
  return masked + text.slice(copied);
}

/** Where the text begins to look like a secret that has not yet ended. */
function undecidedFrom(text: string, forms: string[]): number {
  let from = text.length;
  for (const form of forms) {
    const first = form.charAt(0);
    let at = text.indexOf(first, text.length - form.length + 1);
    while (at >= 0 && at < from && !form.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
    if (at >= 0) from = Math.min(from, at);
  }
  return from;
}

export function createMasker(secrets: Iterable<string>): Masker {
  const forms = [...new Set([...secrets].flatMap(secretForms))];
  const mask = (text: string): string => cover(text, findSpans(text, forms));

  function stream(): MaskStream {
    let held = "";
    return {
      push(chunk) {
        const text = held + chunk;
        const spans = findSpans(text, forms);
        const undecided = undecidedFrom(text, forms);
        const cut = Math.min(undecided, spans.find(({ end }) => end > undecided)?.start ?? undecided);
        held = text.slice(cut);
        return cover(
          text.slice(0, cut),
          spans.filter(({ end }) => end <= cut),
        );
      },
      end() {
        const rest = mask(held);
        held = "";
        return rest;
      },
    };
  }

  return { mask, maskDeep: (json) => (forms.length === 0 ? json : mapStrings(json, mask)), stream };
}
