import { type StarlarkError, shorten } from "../errors.ts";
import { MAX_NESTING } from "../limits.ts";
import { typeOf } from "../values/value.ts";
import { Scanner, type Token } from "./scanner.ts";
import type { Source } from "./source.ts";

const DESCRIPTIONS = new Map([
  ["name", "a name"],
  ["newline", "the end of the line"],
  ["indent", "an indented block"],
  ["outdent", "the end of the block"],
  ["end", "the end of the file"],
]);

function describe(kind: string): string {
  return DESCRIPTIONS.get(kind) ?? `"${kind}"`;
}

export class TokenStream {
  private readonly scanner: Scanner;
  current: Token;
  /** How deeply the parser has nested. Bounding it bounds the parser's stack. */
  depth = 0;

  constructor(readonly source: Source) {
    this.scanner = new Scanner(source);
    this.current = this.scanner.next();
  }

  is(kind: string): boolean {
    return this.current.kind === kind;
  }

  take(): Token {
    const token = this.current;
    this.current = this.scanner.next();
    return token;
  }

  accept(kind: string): boolean {
    if (!this.is(kind)) return false;
    this.take();
    return true;
  }

  expect(kind: string): Token {
    if (!this.is(kind)) throw this.unexpected(describe(kind));
    return this.take();
  }

  /** Items separated by commas, with an optional last comma, up to and including `closer`. */
  separated<T>(closer: string, item: () => T, items: T[] = []): T[] {
    while (!this.accept(closer)) {
      if (items.length > 0) {
        if (!this.accept(",")) throw this.unexpected(`"," or "${closer}"`);
        if (this.accept(closer)) break;
      }
      items.push(item());
    }
    return items;
  }

  descend(): void {
    if (++this.depth > MAX_NESTING) throw this.source.tooDeep(this.current.at);
  }

  unexpected(wanted: string): StarlarkError {
    const { kind, at, value } = this.current;
    if (kind === "indent") return this.source.error(at, "syntax error: unexpected indentation");
    let found = describe(kind);
    if (kind === "name") found = `"${shorten(String(value))}"`;
    if (kind === "literal") found = `${typeOf(value)} literal`;
    return this.source.error(at, `syntax error: got ${found}, want ${wanted}`);
  }
}
