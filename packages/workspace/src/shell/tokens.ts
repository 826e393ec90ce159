export type Quoting = "bare" | "single" | "ansi" | "double" | "arithmetic";

export interface Placeholder {
  kind: "placeholder";
  name: string;
  quoting: Quoting;
}

export type Part = { kind: "text"; text: string } | { kind: "command"; tokens: Token[] } | Placeholder;

export interface Token {
  /** `block` is a here-document or `((...))`: filled, but never split into words. */
  kind: "word" | "space" | "operator" | "block";
  parts: Part[];
}

export class TemplateError extends Error {}

/** The token's text, or null if it holds a placeholder or a command. */
export function literalText(token: Token | undefined): string | null {
  const [only, ...rest] = token?.parts ?? [];
  return only?.kind === "text" && rest.length === 0 ? only.text : null;
}

export function textToken(kind: Token["kind"], text: string): Token {
  return { kind, parts: [{ kind: "text", text }] };
}

export function addText(parts: Part[], text: string): void {
  const last = parts.at(-1);
  if (last?.kind === "text") last.text += text;
  else parts.push({ kind: "text", text });
}
