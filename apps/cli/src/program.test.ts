import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { User } from "./testing/user.ts";

test.for([
  [[], "Usage: rbs"],
  [["agnet", "hello"], "Did you mean agent?"],
  [["agent"], "missing required argument"],
  [["agent", "  "], "The job is empty"],
  [["agent", "hello", "--session", "abc", "--base", "main"], "cannot be used with"],
  [["agent", "hello", "--max-usd", "lots"], "such as 2.50"],
  [["agent", "hello", "--server", "localhost:3000"], "such as https://"],
  [["sessions"], "Usage: rbs sessions"],
  [["sessions", "show"], "missing required argument"],
  [["serve", "--port", "70000"], "from 0 to 65535"],
  [["token", "create", "--role", "root"], "admin, member, viewer"],
  [["tool", "run", "list_files", "--input", "{oops"], "--input must be JSON"],
  [["tool", "run", "list_files", "--input", "[]"], "must be a JSON object"],
  [["eval"], "missing required argument"],
] as const)("rbs %j is wrong usage, and starts nothing", async ([args, hint]) => {
  const user = await User.withRepository();
  const { code, stdout, stderr } = await user.rbs([...args]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(hint);
  expect(existsSync(user.env.RBS_HOME ?? "")).toBe(false);
});

test("help and the version succeed", async () => {
  const user = await User.withRepository();
  expect(await user.rbs(["--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("doctor") });
  expect((await user.rbs(["--version"])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("with --json a failure is one object with the command's usual keys", async () => {
  const user = await User.withRepository();
  const missing = ["--repo", "nowhere", "--json"];
  const message = expect.stringContaining("nowhere is not a folder");
  expect(await user.rbs(["check", ...missing])).toMatchObject({
    code: 1,
    json: { tools: [], errors: [{ message }] },
  });
  expect(await user.rbs(["memory", "list", ...missing])).toMatchObject({
    code: 1,
    json: { entries: [], error: { message } },
  });
  expect(await user.rbs(["tool", "run", "x", ...missing])).toMatchObject({
    code: 1,
    json: { ok: false, output: message, data: null },
  });
  expect(await user.rbs(["agent", "--json"])).toMatchObject({
    code: 2,
    json: { sessionId: null, status: "failed", text: "", branch: null, error: { code: "usage" } },
  });
});
