import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { User } from "../testing/user.ts";

const CASES = join(import.meta.dirname, "../../../../../shared/starlark/cases.jsonl");

test("a file loads its siblings, each of which runs once", async () => {
  const user = await User.withRepository({
    "pkg/main.star":
      '\uFEFFload("lib.star", "a")\r\nload(":lib.star", "b")\r\nload("//pkg:lib.star", "c")\r\nprint(a + b + c, "é")',
    "pkg/lib.star": 'print("loaded")\na, b, c = 1, 2, 3\n',
  });
  expect(await user.rbs(["eval", "pkg/main.star"])).toMatchObject({
    code: 0,
    stdout: "loaded\n6 é\n",
    stderr: "",
  });
});

test("each fault is placed, and the later files still run", async () => {
  const user = await User.withRepository({
    "bad.star": "x = 1\ny = x // 0\n",
    "a.star": 'load("b.star", "b")\n',
    "b.star": 'load("a.star", "a")\n',
    "lost.star": '\nload("gone.star", "x")\n',
    "good.star": 'print("fine")\n',
  });
  const { code, stdout, stderr } = await user.rbs([
    "eval",
    "bad.star",
    "a.star",
    "lost.star",
    "none.star",
    ".",
    "good.star",
  ]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "fine\n" });
  expect(stderr).toMatch(/^bad\.star:2:\d+: .*zero/);
  expect(stderr).toContain("load cycle: a.star -> b.star -> a.star");
  expect(stderr).toMatch(/lost\.star:2:\d+: .*cannot read gone\.star: there is no such file/);
  expect(stderr).toContain("cannot read none.star: there is no such file");
  expect(stderr).toContain("cannot read .: it is a folder");
});

test("exactly the conformance cases that must fail do", async ({ skip }) => {
  skip(!existsSync(CASES), "../shared/starlark is absent");
  const cases = (await readFile(CASES, "utf8"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const user = await User.withRepository();
  await mkdir(join(user.repo, "cases"));
  const files = cases.map((_, index) => `cases/${index}.star`);
  await Promise.all(files.map((file, index) => writeFile(join(user.repo, file), cases[index].source)));
  const { stderr } = await user.rbs(["eval", ...files]);
  expect(stderr.match(/^cases\/\d+\.star/gm)).toEqual(files.filter((_, index) => cases[index].fails));
});
