import { type Position, StarlarkError } from "../errors.ts";
import { MAX_NESTING } from "../limits.ts";

/** A file's text, with a byte order mark removed and every line ending made a line feed. */
export class Source {
  readonly text: string;
  private lineStarts: number[] | undefined;

  constructor(
    readonly filename: string,
    text: string,
  ) {
    this.text = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  }

  position(offset: number): Position {
    const { line, start } = this.locate(offset);
    return { file: this.filename, line, column: offset - start + 1 };
  }

  lineAt(offset: number): string {
    const { start } = this.locate(offset);
    const end = this.text.indexOf("\n", start);
    return this.text.slice(start, end < 0 ? undefined : end);
  }

  error(offset: number, message: string): StarlarkError {
    return new StarlarkError(message, this.position(offset), { sourceLine: this.lineAt(offset) });
  }

  tooDeep(offset: number): StarlarkError {
    return this.error(offset, `nesting limit exceeded: code is over ${MAX_NESTING} levels deep`);
  }

  private locate(offset: number): { line: number; start: number } {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)];
    let [low, high] = [0, this.lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, start: this.lineStarts[low] ?? 0 };
  }
}
