import { headerLine, tagsLine } from "./edit.ts";
import type { MemoryEntry } from "./entry.ts";
import { MEMORY_LIMITS } from "./limits.ts";
import { MemoryError } from "./memory-error.ts";
import { MEMORY_DIRECTORY } from "./paths.ts";
import { escapeContent } from "./syntax.ts";

export interface RenderedMemory {
  /** Never longer than the budget, the notice of what was left out included. Empty for no entries. */
  text: string;
  included: MemoryEntry[];
  omitted: MemoryEntry[];
}

const CLOSING = "</memory>\n";
/** After so many entries that only just do not fit, the budget counts as used up. */
const MISSES = 50;
const SHORTEST_FRAME = "\n## []\n".length;

/**
 * Text for a model. Entries come most important first; each goes in whole or not at all. The budget is in characters.
 * Entries that the model has already take their share of it and are not repeated, so asking again brings nothing.
 */
export function renderEntries(
  entries: readonly MemoryEntry[],
  budget: number = MEMORY_LIMITS.injectionLength,
  isKnown: (entry: MemoryEntry) => boolean = () => false,
): RenderedMemory {
  if (!(budget >= MEMORY_LIMITS.smallestInjectionLength))
    throw new MemoryError(
      `A memory budget must be at least ${MEMORY_LIMITS.smallestInjectionLength} characters.`,
    );
  const mayFit = entries.reduce((sum, { content }) => sum + content.length, 0) <= budget;
  const whole = mayFit ? fit(entries, budget) : null;
  const { included, omitted } =
    whole?.omitted.length === 0 ? whole : fit(entries, budget - MEMORY_LIMITS.smallestInjectionLength);
  const fresh = fit(
    included.filter((entry) => !isKnown(entry)),
    budget,
  );
  if (omitted.length === 0) return fresh;
  if (included.length > 0 && fresh.included.length === 0) return fresh;
  return {
    ...fresh,
    omitted,
    text: fresh.text + omissionNotice(omitted, budget, budget - fresh.text.length),
  };
}

function fit(entries: readonly MemoryEntry[], budget: number): RenderedMemory {
  const included: MemoryEntry[] = [];
  const omitted: MemoryEntry[] = [];
  let text = "";
  let misses = 0;
  for (const entry of entries) {
    const room = budget - text.length - CLOSING.length;
    // Rendering is skipped where the bare text is already too long, which keeps a huge file cheap.
    const header = entry.id.length + (entry.date?.length ?? 0) + SHORTEST_FRAME;
    const mayFit = header + entry.content.length <= room && misses < MISSES;
    const piece = mayFit ? openingAfter(included.at(-1), entry) + renderEntry(entry) : null;
    if (piece === null || piece.length > room) {
      if (mayFit) misses++;
      omitted.push(entry);
    } else {
      included.push(entry);
      text += piece;
    }
  }
  return { text: text && text + CLOSING, included, omitted };
}

function openingAfter(previous: MemoryEntry | undefined, { file }: MemoryEntry): string {
  return previous?.file === file ? "\n" : (previous ? CLOSING : "") + openingTag(file);
}

function openingTag(file: string): string {
  const attribute = file.replace(/["<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<memory file="${MEMORY_DIRECTORY}/${attribute}">\n`;
}

function withoutMemoryTags(text: string): string {
  return text.replace(/<(?=\/?memory(?:>|\s+>|\s+file))/gi, "&lt;");
}

function renderEntry(entry: MemoryEntry): string {
  const tags = entry.tags.length ? [tagsLine(entry.tags)] : [];
  return withoutMemoryTags(
    [headerLine(entry), ...tags, ...escapeContent(entry.content, false), ""].join("\n"),
  );
}

function omissionNotice(omitted: readonly MemoryEntry[], budget: number, room: number): string {
  const counts = new Map<string, number>();
  for (const { file } of omitted) counts.set(file, (counts.get(file) ?? 0) + 1);
  const amount = omitted.length === 1 ? "1 memory entry" : `${omitted.length} memory entries`;
  const notice = (places: readonly string[]): string => {
    const unnamed = counts.size - places.length;
    const rest = unnamed ? [`${unnamed} ${unnamed === 1 ? "file" : "files"} not named here`] : [];
    return `[Left out to stay within ${budget} characters: ${amount}, from ${[...places, ...rest].join(", ")}. Use memory_search to find them.]\n`;
  };
  const places: string[] = [];
  for (const [file, count] of counts) {
    const place = withoutMemoryTags(`${file} (${count})`);
    if (notice([...places, place]).length > room) break;
    places.push(place);
  }
  return notice(places);
}
