import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { EvaluationError, execModule, StarlarkError } from "./index.ts";

const path = new URL("../../../../shared/starlark/cases.jsonl", import.meta.url);

describe("the specification's test suite", () => {
  if (!existsSync(path)) {
    test.skip("is skipped because ../shared/starlark/cases.jsonl is absent", () => {});
    return;
  }
  const lines = readFileSync(path, "utf8").trim().split("\n");
  for (const { name, source, fails } of lines.map((line) => JSON.parse(line))) {
    test(`${name} ${fails ? "fails" : "runs"}`, async () => {
      const error = await execModule({ filename: name, source }).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (!fails) return expect(error?.format()).toBeUndefined();
      expect(error).toBeInstanceOf(StarlarkError);
      // Anything else would be a fault of the interpreter that only looks like the expected failure.
      if (error.cause) expect(error.cause).toBeInstanceOf(EvaluationError);
    });
  }
});
