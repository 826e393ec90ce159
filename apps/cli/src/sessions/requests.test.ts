import { expect, test } from "vitest";
import { answerOf } from "./requests.ts";

test.for([
  ["y", { approved: true, answer: "" }],
  ["YES, but only once", { approved: true, answer: "but only once" }],
  ["n use the staging one", { approved: false, answer: "use the staging one" }],
  ["", null],
  ["yesterday's build first", null],
] as const)("to an approval, %j means %j", ([line, answer]) => {
  expect(answerOf({ kind: "tool", options: [] }, line)).toEqual(answer);
});

test.for([
  ["2", ["red", "blue"], "blue"],
  ["7", ["red", "blue"], "7"],
  ["2", ["2", "4"], "2"],
  ["no", [], "no"],
] as const)("to a question, %j with the options %j means %j", ([line, options, answer]) => {
  expect(answerOf({ kind: "question", options: [...options] }, line)).toEqual({ approved: true, answer });
});
