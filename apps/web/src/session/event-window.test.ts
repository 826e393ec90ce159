import fc from "fast-check";
import { expect, test } from "vitest";
import { EventWindow } from "./event-window.ts";

const AGENTS = ["api", "api.1", "api2", null];
const isMine = ({ agentId }) => agentId === "api" || agentId === "api.1";

function fakeLog() {
  const log = [];
  const append = (count) => {
    for (let n = 0; n < count; n++)
      log.push({ seq: log.length + 1, agentId: AGENTS[log.length % 4], type: "notice" });
  };
  const page = ({ after, before, limit }) => {
    const found = log.filter(
      (event) => isMine(event) && event.seq > (after ?? 0) && event.seq < (before ?? Infinity),
    );
    return { events: before ? found.slice(-limit) : found.slice(0, limit), more: found.length > limit };
  };
  return { log, append, page };
}

test("however pages and live events interleave, every event is there once and in order", async () => {
  const moves = fc.array(
    fc.tuple(
      fc.constantFrom("append", "deliver", "answer", "older", "newer"),
      fc.integer({ min: 1, max: 500 }),
    ),
    { maxLength: 25 },
  );
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 1500 }),
    fc.nat(),
    moves,
    async (size, at, moves) => {
      const { log, append, page } = fakeLog();
      append(size);
      const waiting = [];
      const window = new EventWindow({ agentId: "api" }, (query) => {
        const answer = page(query);
        return new Promise((resolve) => waiting.push(() => resolve(answer)));
      });
      let delivered = size;
      const act = {
        append,
        deliver(count) {
          const batch = log.slice(delivered, delivered + count);
          delivered += batch.length;
          window.receive(batch);
        },
        async answer() {
          for (const answer of waiting.splice(0)) answer();
          await new Promise(setImmediate);
        },
        older: () => void window.loadOlder(),
        newer: () => void window.loadNewer(),
      };
      void window.open(1 + (at % size));
      for (const [move, count] of moves) await act[move](count);
      act.deliver(Infinity);
      do {
        await act.answer();
        act.older();
        act.newer();
      } while (window.state.loading);
      expect(window.state.events.map(({ seq }) => seq)).toEqual(log.filter(isMine).map(({ seq }) => seq));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a page that failed is read again, with what happened meanwhile", async () => {
  const { log, append, page } = fakeLog();
  append(4);
  let reachable = false;
  const window = new EventWindow({ agentId: "api" }, async (query) =>
    reachable ? page(query) : Promise.reject(new Error("down")),
  );
  await window.open(4);
  expect(window.state).toMatchObject({ ready: false, error: new Error("down") });
  append(4);
  window.receive(log.slice(4));
  reachable = true;
  await window.retry();
  expect(window.state.events.map(({ seq }) => seq)).toEqual([1, 2, 5, 6]);
});
