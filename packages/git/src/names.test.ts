import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { branchNameProblem } from "./names.ts";

test("a branch name is accepted exactly when git accepts it", () => {
  const piece = fc.constantFrom("a", "a", "b/", "é", "😀", "HEAD", ".lock", ..."./-@{}#$\"' ~^:?*[\\\x7f\n");
  const name = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(name, (branch) => {
      const accepted = spawnSync("git", ["check-ref-format", "--branch", branch], { cwd: "/" }).status === 0;
      expect(branchNameProblem(branch) === null).toBe(accepted);
    }),
    { seed: 1, numRuns: 300, examples: [["HEAD"], ["a.lock/b"], ["a@{b"], ["a..b"]] },
  );
});
