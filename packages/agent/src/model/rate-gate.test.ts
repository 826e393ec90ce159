import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { RateGate } from "./rate-gate.ts";

test("a small session does not wait behind a large one's queue", async () => {
  const gate = new RateGate(1);
  const order = [];
  const work = async (key) => {
    const leave = await gate.enter(key);
    order.push(key);
    await tick();
    leave();
  };
  await Promise.all([..."LLLLLLss"].map(work));
  expect(order.join("")).toBe("LsLsLLLL");
});

test("every request is served or gives up, and the bound always holds", async () => {
  const jobs = fc.array(
    fc.record({ key: fc.constantFrom("a", "b", "c"), ticks: fc.nat(3), givesUp: fc.boolean() }),
    { maxLength: 30 },
  );
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 5 }), jobs, async (width, list) => {
    const gate = new RateGate(width);
    let running = 0;
    const work = async ({ key, ticks, givesUp }) => {
      const stop = new AbortController();
      const entering = gate.enter(key, stop.signal);
      if (givesUp) stop.abort();
      const leave = await entering.catch(() => null);
      if (!leave) return expect(givesUp).toBe(true);
      expect(++running).toBeLessThanOrEqual(width);
      for (let n = 0; n < ticks; n++) await tick();
      running--;
      leave();
    };
    await Promise.all(list.map(work));
  });
  await fc.assert(property, { seed: 1 });
});

test("a rate limit halves the requests in flight, and successes win them back", async () => {
  const gate = new RateGate(100);
  const leaves = await Promise.all(Array.from({ length: 40 }, () => gate.enter("a")));
  gate.narrow();
  for (const leave of leaves) leave();
  gate.widen();
  let admitted = 0;
  for (let n = 0; n < 40; n++) gate.enter("a").then(() => admitted++);
  await tick();
  expect(admitted).toBe(21);
});
