import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commitAll, git } from "@rbs/git/testing";
import { workFolder } from "@rbs/runtime";
import { expect, test } from "vitest";
import { outputs, setups, shell, turns, until } from "../testing/index.ts";
import { harness } from "../testing/per-test.ts";
import { readyClonesState } from "./feature.ts";

const LOOK = `ls installed; cat installed/from ~/tool source.js; git status --short --branch; git log -1 --format=%H
git branch --format='%(refname)'; echo edited >> source.js`;

async function start() {
  const team = await harness({
    files: { "package.json": "one\n", "source.js": "old\n", "gone.js": "", ".gitignore": "installed\n" },
    settings: {
      setupCommand: "mkdir installed; cp package.json installed/from; echo tool > ~/tool; touch stray",
    },
    script: turns(shell(LOOK), "Done."),
    env: { RBS_IDLE_SECONDS: "0" },
  });
  const work = workFolder(team.runtime, team.runtime.id);
  /** Waits for the ready clone, and marks it, so that a session shows whether it has got that one. */
  const markReady = async () => {
    await team.runtime.stateOf(readyClonesState).settled();
    await until(() => readdirSync(work).length === 1);
    const folder = join(work, readdirSync(work)[0]);
    writeFileSync(join(folder, "workspace/installed/mark"), "");
    return folder;
  };
  const run = async () => {
    const { id, branch } = await team.run("Look");
    const [output] = await outputs(team, id);
    const changed = git(team.folder, "diff", "--name-only", "main", branch).trim();
    const head = git(team.folder, "rev-parse", "main").trim();
    expect(changed).toBe("source.js");
    expect(output.split("\n").slice(-3)).toEqual([`## rbs/${id}`, head, `refs/heads/rbs/${id}`]);
    return [...(await setups(team, id)), ...output.split("\n").slice(0, -3)].join(" ");
  };
  return { team, work, markReady, run };
}

test("a session takes the ready clone, moved to its own base, and sees nothing of the session before", async () => {
  const { team, work, markReady, run } = await start();
  expect(await run()).toBe("ran from one tool old");
  await markReady();
  expect(await run()).toBe("cached from mark one tool old");

  await markReady();
  rmSync(join(team.folder, "gone.js"));
  commitAll(team.folder, { "source.js": "new\n", ".gitignore": "" });
  expect(await run()).toBe("cached from mark one tool new");

  const last = await markReady();
  await team.workers[0].stop();
  expect([existsSync(last), existsSync(work) ? readdirSync(work) : []]).toEqual([false, []]);
});

test("a ready clone with an older set-up is replaced, and a damaged one is passed over", async () => {
  const { team, markReady, run } = await start();
  await run();
  const outdated = await markReady();
  commitAll(team.folder, { "package.json": "two\n" });
  expect(await run()).toBe("ran from two tool old");

  const damaged = await markReady();
  expect(damaged).not.toBe(outdated);
  rmSync(damaged, { recursive: true });
  expect(await run()).toBe("cached from two tool old");
});
