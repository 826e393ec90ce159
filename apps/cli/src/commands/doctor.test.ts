import { join } from "node:path";
import { expect, test } from "vitest";
import { User } from "../testing/user.ts";

test("a sound machine passes, with a warning for the missing key, and nothing is left running", async () => {
  const user = await User.withRepository();
  const { code, stdout } = await user.rbs(["doctor"]);
  expect(stdout).toMatch(/^ok +Postgres \d+/m);
  expect(stdout).toMatch(/^ok +A bubblewrap sandbox starts/m);
  expect(stdout).toMatch(/^warning +No model key is set\n +Set ANTHROPIC_API_KEY/m);
  expect(code).toBe(0);
  expect(await user.processes()).toEqual([]);
});

test("each fault is named, and a password is not", async () => {
  const user = await User.withRepository();
  const env = {
    DATABASE_URL: `postgres://rbs:hunter2@localhost/rbs?host=${join(user.folder, "no-socket")}`,
    RBS_SANDBOX: "docker",
    DOCKER_HOST: `unix://${join(user.folder, "no-engine.sock")}`,
  };
  const { code, json, stdout } = await user.rbs(["doctor", "--json"], { env });
  expect(code).toBe(1);
  expect(json.checks.filter(({ status }) => status === "failed")).toMatchObject([
    { name: "Postgres at DATABASE_URL", detail: expect.stringContaining("DATABASE_URL") },
    { name: "Sandbox", detail: expect.stringContaining("no-engine.sock") },
  ]);
  expect(stdout).not.toContain("hunter2");
  const unset = await user.rbs(["doctor"], { env: { RBS_LEASE_SECONDS: "soon" } });
  expect(unset).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("RBS_LEASE_SECONDS must be a number"),
  });
});
