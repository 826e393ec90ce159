const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
const UNSPACED_RUN = new RegExp(`([${UNSPACED_SCRIPTS.map((name) => `\\p{sc=${name}}`).join("")}ー]+)`, "u");
const WORD = /[\p{L}\p{N}\p{M}_]+|\p{Extended_Pictographic}/gu;
const IDENTIFIER_BOUNDARY = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
// Accents, and Hebrew and Arabic vowel points. In other scripts a mark makes a different letter.
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]/g;
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
};

/**
 * The searchable terms of a text, without case or accents. An identifier gives itself and its parts. Scripts that
 * are written without spaces give each character and each pair, which needs no dictionary.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  const unaccented = text.normalize("NFKD").replace(OPTIONAL_MARKS, "").normalize("NFC");
  unaccented.split(UNSPACED_RUN).forEach((run, index) => {
    if (index % 2) {
      [...run].forEach((character, at, characters) => {
        terms.push(character);
        if (at > 0) terms.push(characters[at - 1] + character);
      });
      return;
    }
    for (const word of run.match(WORD) ?? []) {
      const parts = word.split(IDENTIFIER_BOUNDARY).filter(Boolean);
      if (parts.length > 1) terms.push(fold(parts.join("")));
      for (const part of parts) terms.push(fold(part));
    }
  });
  return terms;
}

function fold(word: string): string {
  return stem(word.toLowerCase().replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter));
}

/** Just enough English for "retries" to find "retry", and "caching" to find "cached". */
function stem(word: string): string {
  return word.replace(/(?<=..)ie[sd]$/, "y").replace(/(?<=...)(?:ings?|ed|es|e|(?<!s)s)$/, "");
}
