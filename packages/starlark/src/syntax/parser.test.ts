import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EvaluationError, execModule, StarlarkError, toJS, Unknown } from "../index.ts";

const exec = (source, options = {}) => execModule({ filename: "main.rbs", source, ...options });

const CLEAN = `# Größe
def größe(x):
    if x:  # why

        return """é
😀""" + \\
            "!"
result = größe(
    True,
)
`;

test.each([
  ["nothing odd", CLEAN],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["a byte order mark", `\uFEFF${CLEAN}`],
  ["tabs", CLEAN.replaceAll("    ", "\t")],
  ["no final newline", CLEAN.trimEnd()],
  ["spaces and a comment at its end", `${CLEAN}   \n  # end`],
])("a file with %s gives the same values and the same error line", async (_, source) => {
  expect(toJS((await exec(source)).get("result"))).toBe("é\n😀!");
  await expect(exec(source.replace("True", "Tru"))).rejects.toMatchObject({ line: 9 });
});

test.each([
  ["x = (1,\n2", '1:5 syntax error: this "(" is never closed'],
  ['x = "a\ny = 1', "1:5 syntax error: this string has no closing"],
  ["f(a = 1\n  b = 2)", '2:3 syntax error: got "b", want "," or ")"'],
  ['x = ["a" "b"]', "1:10 syntax error: two strings in a row"],
  ["x = “a”", "1:5 syntax error: unexpected character"],
  ['x = "\\d"', "1:6 invalid escape sequence \\d"],
  ["def f():\n    a = 1\n  b = 2", "3:3 syntax error: this indentation"],
  ["def f():\npass", '2:1 syntax error: got "pass", want an indented block'],
  ["  x = 1", "1:3 syntax error: unexpected indentation"],
  ["while True: pass", '1:1 syntax error: "while" is reserved'],
  ["1 < 2 < 3", "1:7 syntax error: comparisons do not chain"],
  ["x = 0755", "1:5 syntax error: invalid int"],
  ["len() = 1", "1:1 cannot assign"],
  ["len(a = 1, 2)", "1:12 a positional argument may not follow"],
  ["def f(a = 1, b): pass", "1:14 required parameter"],
  ["def f(a, a): pass", "1:10 duplicate parameter"],
  ["x = 1\nx += 1", '2:1 cannot reassign global "x", first bound on line 1'],
  ["for x in []: pass", '1:1 "for" is allowed only in a function'],
  ["def f(): break", '1:10 "break" is allowed only in a loop'],
  ['def f(): load("a", "b")', '1:10 "load" is allowed only at the top level'],
  ['load("a", "_b")', '1:11 load: "_b" is private'],
])("%j is refused at its fault", async (source, expected) => {
  const { line, column, message } = await exec(source).catch((error) => error);
  expect(`${line}:${column} ${message}`.slice(0, expected.length)).toBe(expected);
});

test.each([
  ["brackets", (n) => `${"[".repeat(n)}${"]".repeat(n)}`],
  ["calls", (n) => `${"str(".repeat(n)}1${")".repeat(n)}`],
  ["signs", (n) => `${"-".repeat(n)}1`],
  ["lambdas", (n) => `${"lambda: ".repeat(n)}1`],
  ["conditionals", (n) => `${"0 if 0 else ".repeat(n)}1`],
  ["suffixes", (n) => `"a"${"[0]".repeat(n)}`],
  ["clauses", (n) => `[0 ${"for x in [0] ".repeat(n)}]`],
  [
    "blocks",
    (n) =>
      Array.from({ length: Math.min(n, 900) }, (_, i) => `${" ".repeat(i)}def f():\n`).join("") +
      " ".repeat(n) +
      "pass",
  ],
])("%s nest deeply, but not without limit", async (_, build) => {
  await exec(build(150));
  await expect(exec(build(20_000))).rejects.toThrow("nesting limit exceeded");
});

test("suffixes after brackets count as nesting too", async () => {
  const source = `${"(".repeat(95)}"a"${`${"[0]".repeat(100)})`.repeat(95)}`;
  await expect(exec(source)).rejects.toThrow("nesting limit exceeded");
});

test("long sums and long elif chains are not nesting", async () => {
  const branches = Array.from({ length: 3000 }, (_, i) => `  elif x == ${i}: return ${i}\n`).join("");
  const globals = await exec(`def f(x):\n  if False: pass\n${branches}y = f(0${" + 1".repeat(2999)})`);
  expect(globals.get("y")).toBe(2999n);
});

test("damaged programs run or give a located error, and never crash", async () => {
  const folder = new URL("../../testdata/", import.meta.url);
  const programs = readdirSync(folder).flatMap((name) =>
    readFileSync(new URL(name, folder), "utf8").split("---"),
  );
  const fragment = fc.oneof(
    fc.constantFrom(
      ..."( ) [ ] { } , : . * ** = - % \\ \" ''' \n \t # 0 1e9 None lambda for if not def b\"".split(" "),
    ),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(2000), fc.nat(3), fragment), { minLength: 1, maxLength: 3 });
  const options = { limits: { steps: 20_000 }, resolveUndefined: (name) => new Unknown(name) };
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("", ...programs), edits, async (program, changes) => {
      const source = changes.reduce((text, [place, cut, added]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + added + text.slice(at + cut);
      }, program);
      await exec(source, options).catch((error) => {
        expect(error).toBeInstanceOf(StarlarkError);
        if (error.cause) expect(error.cause).toBeInstanceOf(EvaluationError);
        expect(error.sourceLine).toBe(source.replace(/^\uFEFF/, "").split(/\r\n?|\n/)[error.line - 1]);
        expect(error.column).toBeLessThanOrEqual(error.sourceLine.length + 1);
      });
    }),
    { seed: 1, numRuns: 3000 },
  );
});
