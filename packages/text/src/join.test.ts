import fc from "fast-check";
import { expect, test } from "vitest";
import { joinInSteps, runAtOnce } from "./index.ts";

test("joining in steps gives the chunks' bytes in order", () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), (chunks) => {
      expect(runAtOnce(joinInSteps(chunks))).toEqual(Buffer.concat(chunks));
    }),
    { seed: 1 },
  );
});

test("joining pauses after each megabyte", () => {
  expect([...joinInSteps(Array(48).fill(Buffer.alloc(65_536)))]).toHaveLength(3);
});
