import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { builtin, callFunction, execModule, repr } from "./index.ts";

const folder = new URL("../testdata/", import.meta.url);

const predeclared = {
  // Compares the printed forms too, so that a fault in == cannot hide others.
  eq: builtin("eq", ["got", "want"], async ({ got, want }) => {
    const shown = [repr(got), repr(want)];
    if (!/set\(|range\(/.test(shown[1])) expect(shown[0]).toBe(shown[1]);
    const globals = await execModule({ filename: "eq", source: "same = lambda a, b: a == b" });
    expect(await callFunction(globals.get("same"), [got, want]), shown.join(" == ")).toBe(true);
  }),
  fails: builtin("fails", ["function", "message"], async (args) => {
    await expect(callFunction(args.function, [])).rejects.toThrow(args.message);
  }),
};

// A file holds programs separated by "---". The comment that opens each one is its name.
for (const filename of readdirSync(folder)) {
  describe(filename, () => {
    let linesBefore = 0;
    for (const program of readFileSync(new URL(filename, folder), "utf8").split(/^---$/m)) {
      const source = "\n".repeat(linesBefore) + program;
      linesBefore += program.split("\n").length - 1;
      test(/# (.*)/.exec(program)[1], async () => {
        expect.hasAssertions();
        await execModule({ filename, source, predeclared }).catch((error) => expect.fail(error.format()));
      });
    }
  });
}
