import fc from "fast-check";
import { expect, test } from "vitest";
import { plainText, visibleText } from "./plain-text.ts";

const pieces = fc.constantFrom(
  "\x1b",
  "[",
  "]",
  "\\",
  "\x07",
  "\x9b",
  "\x9d",
  "\r",
  "\b",
  "\u202e",
  "2J",
  "0;",
  "é",
  "\n",
  '"',
);
const noise = fc.array(pieces, { maxLength: 30 }).map((parts) => parts.join(""));

test("colours, cursor moves, titles and links are dropped, and the words stay", () => {
  const text = "\x1b[31mred\x1b[0m\x1b[2J \x1b]0;title\x07\x1b]8;;https://x.test\x1b\\link\r\n\t日本語";
  expect(plainText(text)).toBe("red link\n\t日本語");
});

test("no control character but a line feed is left, however they are nested", () => {
  fc.assert(
    fc.property(
      noise,
      (text) => !/[\p{Cc}\u202e]/u.test((plainText(text) + visibleText(text)).replaceAll("\n", "")),
    ),
    { seed: 1 },
  );
});

test("JSON means the same with its controls spelt out", () => {
  fc.assert(
    fc.property(noise, (text) => JSON.parse(visibleText(JSON.stringify(text))) === text),
    { seed: 2 },
  );
});
