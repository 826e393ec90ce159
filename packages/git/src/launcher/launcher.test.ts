import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Git, tryGit } from "../run-git.ts";

const shell = (script, options?) => tryGit(["-c", `alias.run=!${script}`, "run"], options);

test("bytes reach git and come back whole, for many commands at once", async () => {
  const inputs = [0, 1, 70_000, 5_000_000].map((length) => randomBytes(length));
  const digest = (bytes) => createHash("sha1").update(bytes).digest("hex");
  const results = await Promise.all(inputs.map((input) => shell("cat; echo oh >&2; exit 3", { input })));
  expect(results.map(({ stdout, stderr, exitCode }) => [digest(stdout), stderr, exitCode])).toEqual(
    inputs.map((input) => [digest(input), "oh", 3]),
  );
});

test("limits on time and output end git, and a folder that is gone is an error", async () => {
  expect(await shell("sleep 600", { timeoutMs: 50 })).toMatchObject({ timedOut: true, exitCode: null });
  const cut = await tryGit(["stripspace"], { input: "line\n".repeat(1_000_000), maxBytes: 10 });
  expect([cut.truncated, String(cut.stdout)]).toEqual([true, "line\nline\n"]);
  await expect(tryGit(["version"], { cwd: "/no/such/folder" })).rejects.toThrow("in /no/such/folder");
  await expect(tryGit(["a\0b"])).rejects.toThrow("null bytes");
});

test("a launcher that is killed fails its commands, and the next command gets a new one", async () => {
  const launcherId = Number((await shell("cut -d' ' -f4 /proc/$PPID/stat")).stdout);
  expect(readFileSync(`/proc/${launcherId}/cmdline`, "utf8")).toContain("git-launcher.js");
  const waiting = shell("sleep 2");
  process.kill(launcherId, "SIGKILL");
  await expect(waiting).rejects.toThrow("Could not run git");
  expect(await new Git({}).text(["version"])).toMatch(/^git version/);
});
