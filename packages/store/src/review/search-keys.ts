/*
 * The index only narrows a search down, and the event's own text decides. So an entry needs no positions, and only
 * a short key for each word. That makes it a fraction of the size of a full-text index.
 */
import pg from "pg";
import { joined, type Term, type Word } from "./words.ts";

/** A key starts with this many characters of its word. */
const KEPT_LENGTH = 5;
/** A word that reaches one of these lengths adds one character to its key: a hash of the word up to there. */
const HASHED_LENGTHS = [7, 9, 11];
const RADIX = 36;
/** Shorter keys start too many words to be looked up as prefixes, so they are stored and looked up whole. */
const SHORTEST_PREFIX = 3;

interface Lookup {
  key: string;
  isPrefix: boolean;
}

/** The key of a word's start is the start of the word's key. Stored keys depend on this, so a change needs a rebuild. */
function keyOf(word: string): string {
  if (word.length <= KEPT_LENGTH) return word;
  let key = "";
  let hash = 0;
  let length = 0;
  for (const character of word) {
    hash = (hash * 131 + (character.codePointAt(0) ?? 0)) % 1_000_003;
    if (++length <= KEPT_LENGTH) key += character;
    else if (HASHED_LENGTHS.includes(length)) key += (hash % RADIX).toString(RADIX);
  }
  return key;
}

/** The keys of an entry, with spaces between them. One that starts another is found through that one, and left out. */
export function keysOf(words: Word[]): string {
  const keys = new Set<string>();
  for (const { text, whole, number } of words)
    for (const form of [text, whole?.text, number]) if (form) keys.add(keyOf(form));
  return [...keys]
    .sort()
    .filter((key, index, all) => key.length < SHORTEST_PREFIX || !all[index + 1]?.startsWith(key))
    .join(" ");
}

function lookupsOf(words: string[], endsInPrefix: boolean): Lookup[] {
  const lookups = words.map((word, index) => ({
    key: keyOf(word),
    isPrefix: word.length >= SHORTEST_PREFIX || (endsInPrefix && index === words.length - 1),
  }));
  const telling = lookups.filter(({ key, isPrefix }) => !isPrefix || key.length >= SHORTEST_PREFIX);
  return telling.length > 0 ? telling : lookups;
}

/** Every term, as all of its words or as them run together. */
function condition(terms: Term[], and: string, or: string, write: (lookup: Lookup) => string): string {
  return terms
    .map((term) => {
      const spellings = term.words.length > 1 ? [term.words, [joined(term)]] : [term.words];
      return `(${spellings.map((words) => lookupsOf(words, term.isPrefix).map(write).join(and)).join(or)})`;
    })
    .join(and);
}

/** SQL for the entries that may hold the terms, which the GIN index answers. */
export function mayMatchByIndex(terms: Term[]): string {
  const query = condition(terms, " & ", " | ", ({ key, isPrefix }) => (isPrefix ? `${key}:*` : key));
  return `search_vector(keys) @@ ${pg.escapeLiteral(query)}::tsquery`;
}

/** The same, in the form that is cheaper when each row is read anyway. */
export function mayMatchByScan(terms: Term[]): string {
  return condition(
    terms,
    " AND ",
    " OR ",
    ({ key, isPrefix }) => `' ' || keys || ' ' LIKE ${pg.escapeLiteral(`% ${key}${isPrefix ? "" : " "}%`)}`,
  );
}
