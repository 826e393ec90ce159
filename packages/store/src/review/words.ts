export interface Word {
  /** In lower case, without accents. */
  text: string;
  start: number;
  end: number;
  /** On the first part of `getUserName` or `get_user_name`: all its parts run together, and where they end. */
  whole?: { text: string; end: number };
}

/** One word or quoted phrase of a query. */
export interface Term {
  words: string[];
  /** It ended in `*`. */
  isPrefix: boolean;
}

const MAX_WORD_LENGTH = 100;
const MAX_TERMS = 16;
const IDENTIFIER = /[\p{L}\p{N}\p{M}_]+/gu;
/** Scripts that are written without spaces give a word for each character. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const PART = new RegExp(
  `[${UNSPACED}]\\p{M}*|\\p{Lu}+(?=\\p{Lu}\\p{Ll}{2})|(?:\\p{Lu}\\p{M}*)*[^_\\p{Lu}${UNSPACED}]+|(?:\\p{Lu}\\p{M}*)+`,
  "gu",
);
const ONE_PART = /^[A-Z]?[a-z0-9]+$/;
/** Commit ids, digests and base64 would fall into meaningless pieces, and are found by their start instead. */
const MAX_SPLIT_LENGTH = 200;

function plain(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")
    .slice(0, MAX_WORD_LENGTH);
}

/** Postgres's own parser keeps `src/rate_limit.ts` and `getUser` whole, so that no part of them would be found. */
export function wordsOf(text: string): Word[] {
  const words: Word[] = [];
  for (const { 0: identifier, index: start } of text.matchAll(IDENTIFIER)) {
    const end = start + identifier.length;
    if (ONE_PART.test(identifier)) {
      words.push({ text: identifier.slice(0, MAX_WORD_LENGTH).toLowerCase(), start, end });
      continue;
    }
    const isNoise = identifier.length > MAX_SPLIT_LENGTH && /^\w+$/.test(identifier);
    const parts: Word[] = (isNoise ? [{ 0: identifier, index: 0 }] : [...identifier.matchAll(PART)])
      .map(({ 0: part, index }) => ({
        text: plain(part),
        start: start + index,
        end: start + index + part.length,
      }))
      .filter((part) => part.text !== "");
    if (parts[0] && parts.length > 1) parts[0].whole = { text: plain(identifier), end };
    for (const part of parts) words.push(part);
  }
  return words;
}

/** The text form of a `tsvector`. Words hold only letters and digits, so they need no quoting. */
export function vectorOf(text: string): string {
  return wordsOf(text)
    .map(
      ({ text: word, whole }, index) => `${word}:${index + 1}${whole ? ` ${whole.text}:${index + 1}` : ""}`,
    )
    .join(" ");
}

export function termsOf(query: string): Term[] {
  return (query.match(/["“„][^"“”]*["“”]?\*?|[^\s"“”„]+/g) ?? [])
    .map((term) => ({ words: wordsOf(term).map(({ text }) => text), isPrefix: /\*["”]?$/.test(term) }))
    .filter(({ words }) => words.length > 0)
    .slice(0, MAX_TERMS);
}

function joined({ words }: Term): string {
  return words.join("").slice(0, MAX_WORD_LENGTH);
}

/** The text form of a `tsquery`: every term, as its words in a row or run together. */
export function queryOf(terms: Term[]): string {
  return terms
    .map((term) => {
      const star = term.isPrefix ? ":*" : "";
      const phrase = term.words.join(" <-> ") + star;
      return term.words.length > 1 ? `(${phrase} | ${joined(term)}${star})` : phrase;
    })
    .join(" & ");
}

/** Where the terms stand in a text, in order and without overlaps. */
export function matchesIn(text: string, terms: Term[]): { start: number; end: number }[] {
  const words = wordsOf(text);
  const matches: { start: number; end: number }[] = [];
  for (const [index, word] of words.entries()) {
    if (word.start < (matches.at(-1)?.end ?? 0)) continue;
    const ends = terms.map((term) => {
      const is = (found: string | undefined, wanted: string, isLast: boolean): boolean =>
        found !== undefined && (isLast && term.isPrefix ? found.startsWith(wanted) : found === wanted);
      const last = term.words.length - 1;
      if (term.words.every((wanted, offset) => is(words[index + offset]?.text, wanted, offset === last)))
        return words[index + last]?.end ?? 0;
      if (is(word.text, joined(term), true)) return word.end;
      return word.whole && is(word.whole.text, joined(term), true) ? word.whole.end : 0;
    });
    const end = Math.max(...ends);
    if (end > 0) matches.push({ start: word.start, end });
  }
  return matches;
}
