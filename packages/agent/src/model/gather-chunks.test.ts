import { expect, onTestFinished, test, vi } from "vitest";
import { gatheringChunks } from "./gather-chunks.ts";

function response(gathering?) {
  const got: string[] = [];
  const handler = gatheringChunks(
    {
      onData: (chunk) => got.push(chunk.toString()) > 0,
      onComplete: () => got.push("complete"),
      onError: ({ message }) => got.push(message),
    },
    gathering,
  );
  return { got, handler, send: (...texts) => texts.map((text) => handler.onData(Buffer.from(text))) };
}

test("chunks are gathered only while many responses are under way, and an end or error loses none", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const many = Array.from({ length: 40 }, () => response());
  for (const { send } of many) send("a", "b");
  const [timed, completed, broken] = many.slice(-3);
  expect([many[0].got, timed.got]).toEqual([["a", "b"], []]);

  completed.handler.onComplete([]);
  expect(completed.got).toEqual(["ab", "complete"]);
  broken.handler.onError(new Error("reset"));
  vi.advanceTimersByTime(130);
  expect([timed.got, broken.got]).toEqual([["ab"], ["ab", "reset"]]);

  const unwatched = response({ isWatched: () => false, condense: (bytes) => bytes.subarray(1) });
  unwatched.send("a", "b");
  vi.advanceTimersByTime(130);
  unwatched.send("c");
  vi.advanceTimersByTime(700);
  expect(unwatched.got).toEqual(["bc"]);

  for (const { handler } of [...many, unwatched]) handler.onComplete([]);
  const alone = response();
  alone.send("a");
  expect(alone.got).toEqual(["a"]);
});

test("a crowded process pauses only long responses that nobody watches, until somebody does", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const watcher = { isThere: false };
  const resume = vi.fn();
  const crowd = Array.from({ length: 100 }, () => response());
  const [long, impatient] = [undefined, 1000].map((stallMs) =>
    response({ isWatched: () => watcher.isThere, stallMs }),
  );
  long.handler.onHeaders(200, [], resume, "OK");
  for (const { send } of crowd) send("a");
  expect(long.send("a")).toEqual([true]);

  vi.advanceTimersByTime(60_000);
  expect([crowd[99].send("b"), long.send("b"), impatient.send("b")]).toEqual([[true], [false], [false]]);
  vi.advanceTimersByTime(610);
  expect([resume.mock.calls.length, long.got, impatient.got]).toEqual([1, ["a"], ["b"]]);
  watcher.isThere = true;
  expect([long.send("c"), long.got]).toEqual([[true], ["a", "bc"]]);
  for (const { handler } of [...crowd, long, impatient]) handler.onComplete([]);
});
