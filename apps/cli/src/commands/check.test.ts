import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { User } from "../testing/user.ts";

test("init, from a subfolder, writes a workspace that checks and whose tool runs", async () => {
  const user = await User.withRepository({ "src/a.js": "// FIXME: round\n" });
  const cwd = join(user.repo, "src");
  expect((await user.rbs(["init"], { cwd })).stdout).toContain(join(user.repo, "WORKSPACE.rbs"));
  const checked = await user.rbs(["check"], { cwd });
  expect(checked).toMatchObject({ code: 0, stderr: "" });
  expect(checked.stdout).toMatch(/find_todos +WORKSPACE\.rbs:\d+[\s\S]*0 errors, 0 warnings/);
  const found = await user.rbs(["tool", "run", "find_todos", "--input", '{"word": "FIXME"}'], { cwd });
  expect(found.stdout).toContain("src/a.js:1:// FIXME: round");
});

test("init keeps a workspace that exists", async () => {
  const user = await User.withRepository({ "WORKSPACE.rbs": "# mine\n" });
  expect(await user.rbs(["init"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("exists already"),
  });
  expect(await readFile(join(user.repo, "WORKSPACE.rbs"), "utf8")).toBe("# mine\n");
});

test("check reports every broken file, and still lists what loads", async () => {
  const user = await User.withRepository({
    "WORKSPACE.rbs": 'native.define_agent_skill(name = "ship", description = "d", prompt = "p")\n',
    "a/BUILD.rbs": "\n\nx = (\n",
    "b/BUILD.rbs": '\nnative.define_agent_tool(nmae = "x")\n',
  });
  const { code, json } = await user.rbs(["check", "--json"]);
  expect(code).toBe(1);
  expect(json.skills).toContainEqual(expect.objectContaining({ name: "ship" }));
  expect(json.errors).toMatchObject([
    { file: "a/BUILD.rbs" },
    { file: "b/BUILD.rbs", line: 2, message: expect.stringContaining("name") },
  ]);
  expect(await user.rbs(["check"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("error: b/BUILD.rbs:2:"),
  });
});
