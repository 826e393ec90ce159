/** Characters that reorder what follows them, so that code reads as something that it is not. */
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

export function showDirectionMarks(code: string): string {
  return code.replace(DIRECTION_MARKS, (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase()}>`);
}

/** One line of Markdown without its marks, for a preview. */
export function withoutMarkdown(line: string): string {
  return line.replace(/^(#{1,6}|[-*>])\s+/, "").replace(/\*\*(.+?)\*\*|`(.+?)`/g, "$1$2");
}
