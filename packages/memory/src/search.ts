import type { MemoryEntry } from "./entry.ts";
import { MEMORY_LIMITS } from "./limits.ts";
import { MemoryError } from "./memory-error.ts";
import { termsOf } from "./terms.ts";

export interface SearchHit {
  entry: MemoryEntry;
  score: number;
}

/** Each field is its terms with a space on both sides, so that `indexOf` finds whole terms and prefixes. */
interface Fields {
  content: string;
  tags: string;
  address: string;
}

const TAG_WEIGHT = 3;
const ADDRESS_WEIGHT = 1.5;
const PREFIX_WEIGHT = 0.3;
const SHORTEST_PREFIX = 3;
const PHRASE_BOOST = 1.5;
const BM25_K1 = 1.2;
const BM25_B = 0.75;

// Entries are immutable, so one is split into terms once, and there is no index to keep in step.
const fieldsByEntry = new WeakMap<MemoryEntry, Fields>();

function spacedTerms(text: string): string {
  return ["", ...termsOf(text), ""].join(" ");
}

function fieldsOf(entry: MemoryEntry): Fields {
  let fields = fieldsByEntry.get(entry);
  if (!fields) {
    fields = {
      content: spacedTerms(`${entry.title ?? ""} ${entry.content}`),
      tags: spacedTerms(entry.tags.join(" ")),
      address: spacedTerms(`${entry.file.replace(/(?:_package)?\.md$/i, "")} ${entry.id.slice("m-".length)}`),
    };
    fieldsByEntry.set(entry, fields);
  }
  return fields;
}

function frequency(field: string, termStart: string): number {
  const prefixWeight = termStart.length > SHORTEST_PREFIX ? PREFIX_WEIGHT : 0;
  let total = 0;
  for (let at = field.indexOf(termStart); at !== -1; at = field.indexOf(termStart, at + 1))
    total += field[at + termStart.length] === " " ? 1 : prefixWeight;
  return total;
}

/** BM25 over content, tags and path, best first, in one pass per term. A query of symbols alone matches literally. */
export function searchEntries(
  entries: readonly MemoryEntry[],
  query: string,
  limit: number = 20,
): SearchHit[] {
  if (query.length > MEMORY_LIMITS.queryLength)
    throw new MemoryError(
      `The query is longer than ${MEMORY_LIMITS.queryLength} characters. Use a few words.`,
    );
  if (query.trim() === "") return [];
  const terms = new Set(termsOf(query));
  if (terms.size === 0) {
    const literal = entries.filter((entry) => entry.content.includes(query.trim()));
    return literal.slice(0, limit).map((entry) => ({ entry, score: 1 }));
  }

  const rows = entries.map((entry) => ({ entry, fields: fieldsOf(entry), score: 0, matchedTerms: 0 }));
  const averageLength = rows.reduce((sum, row) => sum + row.fields.content.length, 0) / rows.length;
  for (const term of terms) {
    const termStart = ` ${term}`;
    const frequencies = rows.map(
      ({ fields: { content, tags, address } }) =>
        frequency(content, termStart) / (1 - BM25_B + (BM25_B * content.length) / averageLength) +
        frequency(tags, termStart) * TAG_WEIGHT +
        frequency(address, termStart) * ADDRESS_WEIGHT,
    );
    const matches = frequencies.filter(Boolean).length;
    const rarity = Math.log(1 + (rows.length - matches + 0.5) / (matches + 0.5));
    rows.forEach((row, at) => {
      const found = frequencies[at];
      if (!found) return;
      row.score += (rarity * found * (BM25_K1 + 1)) / (found + BM25_K1);
      row.matchedTerms++;
    });
  }

  const phrase = spacedTerms(query);
  const best: SearchHit[] = [];
  for (const { entry, fields, score: sum, matchedTerms } of rows) {
    if (matchedTerms === 0) continue;
    const boost = terms.size > 1 && fields.content.includes(phrase) ? PHRASE_BOOST : 1;
    const score = (sum * boost * matchedTerms) / terms.size;
    const place = best.findLastIndex((hit) => hit.score >= score) + 1;
    if (place >= limit) continue;
    best.splice(place, 0, { entry, score });
    if (best.length > limit) best.pop();
  }
  return best;
}
