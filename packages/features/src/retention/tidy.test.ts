import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@rbs/agent/testing";
import { git } from "@rbs/git/testing";
import { mirrorOf, sessionGit, sessionGitFolder, sessionPatch } from "@rbs/runtime";
import { deleteRepository, listSessions, listStartCommits } from "@rbs/store";
import { expect, test } from "vitest";
import { turns } from "../testing/index.ts";
import { harness } from "../testing/per-test.ts";
import { reapCaches } from "./caches.ts";
import { applyRetention } from "./retention.ts";
import { keepStartTree } from "./start-trees.ts";

const DAY_MS = 86_400_000;
const writing = turns(call("write_file", { path: "new.txt", content: "new\n" }), "Done.");

function commit(h, name, content) {
  writeFileSync(join(h.folder, name), content);
  git(h.folder, "add", ".");
  git(h.folder, "commit", "-m", name);
}

function age(h, id, status, days) {
  return h.db.pool.query(
    "UPDATE sessions SET status = $2, updated_at = now() - $3 * interval '1 day' WHERE id = $1",
    [id, status, days],
  );
}

async function ids(h) {
  return (await listSessions(h.db, {}, null)).map(({ id }) => id).sort();
}

test("retention deletes only sessions that ended long ago, and nothing unless it is set", async () => {
  const h = await harness({ script: writing, worker: false });
  const kept = [];
  for (const [status, days, stays] of [
    ["done", 31],
    ["failed", 31],
    ["done", 29, true],
    ["waiting", 99, true],
    ["running", 99, true],
  ]) {
    const id = await h.start("A NUL \0 in the prompt");
    await age(h, id, status, days);
    if (stays) kept.push(id);
  }
  await applyRetention(h.runtime);
  expect(await ids(h)).toHaveLength(5);
  h.runtime.settings.retentionDays = 30;
  await applyRetention(h.runtime);
  expect(await ids(h)).toEqual(kept.sort());
  expect(await h.db.prisma.workspaceSource.count()).toBe(1);
});

test("a kept session's files are rebuilt from the database alone after the trees before its own are gone", async () => {
  const shared = randomBytes(20_000).toString("hex");
  const h = await harness({
    script: writing,
    worker: false,
    files: { "shared.txt": shared },
    env: { RBS_RETENTION_DAYS: "30" },
  });
  const sessions = [];
  for (let version = 0; version < 6; version++) {
    commit(h, "WORKSPACE.rbs", `VERSION = ${version}\n`);
    sessions.push(await h.start(`On version ${version}`));
  }
  const before = await listStartCommits(h.db, h.repository.id);
  for (const version of [0, 1, 3, 5]) await age(h, sessions[version], "done", 31);
  await applyRetention(h.runtime);

  expect(await listStartCommits(h.db, h.repository.id)).toEqual([before[2], before[4], before[5]]);
  expect(await h.db.prisma.workspaceSource.count()).toBe(2);
  const packs = await h.db.prisma.startTree.findMany({ orderBy: { position: "asc" } });
  expect(packs.map(({ pack }) => pack.length > 10_000)).toEqual([true, false, false]);

  for (const folder of [h.folder, join(h.runtime.settings.home, "mirrors")])
    rmSync(folder, { recursive: true });
  const { git: rebuilt } = await sessionGit(h.runtime, sessions[4]);
  expect(String(await rebuilt.readFile(before[4], "shared.txt"))).toBe(shared);
  expect(String(await rebuilt.readFile(before[4], "WORKSPACE.rbs"))).toBe("VERSION = 4\n");
});

test("a start tree that was pruned just as its session started is stored again", async () => {
  const h = await harness({ script: writing, worker: false, env: { RBS_RETENTION_DAYS: "30" } });
  const id = await h.start("Start");
  const stored = await listStartCommits(h.db, h.repository.id);
  await h.db.prisma.startTree.deleteMany();
  await keepStartTree(h.runtime, id);
  expect(await listStartCommits(h.db, h.repository.id)).toEqual(stored);
});

test("an idle session's cache goes and comes back when needed; a running or lately read one stays", async () => {
  const h = await harness({ script: writing });
  const [idle, read] = [await h.run("Write"), await h.run("Write")];
  await h.workers[0].stop();
  const running = await h.start("Write");
  await sessionGit(h.runtime, running);
  const exists = () => [idle.id, read.id, running].map((id) => existsSync(sessionGitFolder(h.runtime, id)));
  await reapCaches(h.runtime);
  expect(exists()).toEqual([true, true, true]);

  const later = new Date(Date.now() + 3 * DAY_MS);
  utimesSync(join(sessionGitFolder(h.runtime, read.id), "config"), later, new Date());
  await reapCaches(h.runtime, later.getTime());
  expect(exists()).toEqual([false, true, true]);
  expect(String(await sessionPatch(h.runtime, idle.id))).toContain("+new");
});

test("a deleted repository's caches go, except what another installation in the same home has or borrows", async () => {
  const h = await harness({ script: writing, worker: false });
  const { home } = h.runtime.settings;
  const other = await harness({ script: writing, worker: false, env: { RBS_HOME: home } });
  await other.db.pool.query("UPDATE repositories SET url = $1", [h.repository.url]);
  const [ours, theirs] = [await h.start("Ours"), await other.start("Theirs")];
  await Promise.all([sessionGit(h.runtime, ours), sessionGit(other.runtime, theirs)]);
  const { folder: mirror } = await mirrorOf(h.runtime, h.repository);
  const later = Date.now() + 3 * DAY_MS;
  await reapCaches(h.runtime);

  await deleteRepository(h.db, h.repository.id);
  await reapCaches(h.runtime, later);
  expect(readdirSync(join(home, "sessions"))).toEqual([`${theirs}.git`]);
  expect(existsSync(mirror)).toBe(true);

  await reapCaches(other.runtime);
  await deleteRepository(other.db, other.repository.id);
  await reapCaches(other.runtime, later);
  expect(existsSync(mirror)).toBe(true);
  await reapCaches(h.runtime, later);
  expect(existsSync(mirror)).toBe(false);
});
