import { expect, test } from "vitest";
import { expandToolList } from "./index.ts";

const ALL = ["read_files", "run_terminal_command", "wait_for_command", "mcp__db__query", "mcp__db2__query"];

test.each([
  [undefined, ALL],
  [["*"], ALL],
  [[], []],
  [
    ["bash", "read_file", "absent"],
    ["read_files", "run_terminal_command", "wait_for_command"],
  ],
  [["run_terminal_command"], ["run_terminal_command", "wait_for_command"]],
  [["mcp__db"], ["mcp__db__query"]],
  [["-bash", "-mcp__*"], ["read_files"]],
])("%j allows %j", (list, expected) => {
  expect(expandToolList(list, ALL)).toEqual(expected);
});
