import { chargeSteps, chargeString } from "../limits.ts";

/** Builds a string, paying for each part before it is added. */
export class TextBuilder {
  private readonly parts: string[] = [];
  length = 0;

  add(part: string): void {
    chargeSteps(1);
    this.length += part.length;
    chargeString(this.length, part.length);
    this.parts.push(part);
  }

  toString(): string {
    return this.parts.join("");
  }
}

export function joinText(parts: Iterable<string>, separator: string): string {
  const text = new TextBuilder();
  let before = "";
  for (const part of parts) {
    text.add(before + part);
    before = separator;
  }
  return text.toString();
}
