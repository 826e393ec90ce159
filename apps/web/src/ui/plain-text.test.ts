import { expect, test } from "vitest";
import { showDirectionMarks, withoutMarkdown } from "./plain-text.ts";

test("a command cannot be made to read backwards", () => {
  expect(showDirectionMarks("echo \u202eok\u2066 שלום")).toBe("echo <U+202E>ok<U+2066> שלום");
});

test("a preview drops Markdown's marks, and keeps those of code", () => {
  expect(withoutMarkdown("## **Fixed** `a ** b` in #12")).toBe("Fixed a ** b in #12");
});
