export const MAX_OUTPUT_CHARS = 30_000;
/** A cut moves this far to fall between lines. */
const LINE_SLACK = 500;

/** Masking comes after cutting, and would not know half a key. So a word that a cut has split goes entirely. */
export function withoutLastWord(head: string): string {
  const word =
    /(?<![\w+/=.~%-])[\w+/=.~%-]{1,500}$|\p{Surrogate}$/u.exec(head.slice(-2 * LINE_SLACK))?.[0] ?? "";
  return word === head ? head : head.slice(0, head.length - word.length);
}

function withoutFirstWord(tail: string): string {
  return tail.replace(/^[\w+/=.~%-]{1,500}(?=[^\w+/=.~%\n-])|^\p{Surrogate}/u, "");
}

/** Joins the two ends of a long text around a notice. */
export function joinEnds(head: string, notice: string, tail: string): string {
  const headEnd = head.lastIndexOf("\n");
  const tailStart = tail.indexOf("\n");
  const start =
    headEnd >= 0 && head.length - headEnd <= LINE_SLACK ? head.slice(0, headEnd) : withoutLastWord(head);
  const end =
    tailStart >= 0 && tailStart < Math.min(LINE_SLACK, tail.length - 1)
      ? tail.slice(tailStart + 1)
      : withoutFirstWord(tail);
  return `${start}\n[${notice}]\n${end}`;
}

/** Keeps the head and the tail. `rest` says where the middle can be read. */
export function truncate(
  text: string,
  maxChars: number = MAX_OUTPUT_CHARS,
  rest = "Ask for less to see it.",
): string {
  if (text.length <= maxChars) return text;
  const notice = `The middle of ${text.length} characters is left out. ${rest}`;
  const half = Math.max(1, Math.floor((maxChars - notice.length - 4) / 2));
  return joinEnds(text.slice(0, half), notice, text.slice(-half));
}
