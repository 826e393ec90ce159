import { didYouMean } from "@rbs/starlark";

const MAX_LISTED = 100;

/** Names the nearest of the known names, and lists them. */
export function unknownNameMessage(kind: string, name: string, known: readonly string[]): string {
  const start = `No ${kind} is named ${JSON.stringify(name.slice(0, 100))}${didYouMean(name, known)}.`;
  if (known.length === 0) return `${start} None is defined.`;
  const more = known.length > MAX_LISTED ? ` and ${known.length - MAX_LISTED} more` : "";
  return `${start} Use one of: ${known.slice(0, MAX_LISTED).join(", ")}${more}.`;
}
