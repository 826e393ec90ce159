import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MEMORY_LIMITS, readMemoryDirectory } from "./index.ts";

function folderWith(...files) {
  const root = mkdtempSync(join(tmpdir(), "rbs-memory-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), "## [m-a]\ntext\n");
  }
  return root;
}

test("it lists the entries of every Markdown file", async () => {
  const root = folderWith(".rbs/memory/src/a.ts.md", ".rbs/memory/general.md", ".rbs/memory/notes.txt");
  expect(await readMemoryDirectory(root)).toMatchObject({
    entries: [{ file: "general.md" }, { file: "src/a.ts.md" }],
    problems: [],
  });
});

test("a repository with no memory has no entries, and a missing one is an error", async () => {
  expect((await readMemoryDirectory(folderWith())).entries).toEqual([]);
  await expect(readMemoryDirectory(join(folderWith(), "gone"))).rejects.toThrow("is not a folder");
});

test.each([
  [".rbs", ""],
  [".rbs/memory", "memory"],
  [".rbs/memory/src", "memory"],
  [".rbs/memory/a.md", "memory/general.md"],
])("a symbolic link at %s is reported and not followed", async (link, target) => {
  const root = folderWith();
  mkdirSync(dirname(join(root, link)), { recursive: true });
  symlinkSync(join(folderWith("memory/general.md"), target), join(root, link));
  expect(await readMemoryDirectory(root)).toMatchObject({
    entries: [],
    problems: [{ message: expect.stringContaining("symbolic link") }],
  });
});

test("a file over the limit is reported, and the others are read", async () => {
  const root = folderWith(".rbs/memory/a.md", ".rbs/memory/b.md");
  truncateSync(join(root, ".rbs/memory/a.md"), MEMORY_LIMITS.fileBytes + 1);
  expect(await readMemoryDirectory(root)).toMatchObject({
    entries: [{ file: "b.md" }],
    problems: [{ file: "a.md", kind: "unreadable" }],
  });
});
