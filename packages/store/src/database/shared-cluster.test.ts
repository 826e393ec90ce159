import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { serverPid } from "./cluster-files.ts";
import { connect } from "./connection.ts";
import { openDatabase } from "./index.ts";
import { joinCluster } from "./shared-cluster.ts";

const scratch = mkdtempSync(join(tmpdir(), "rbs-home-"));
const home = join(scratch, "a long, odd 'näme' ".repeat(8));
const folder = join(home, "postgres");
const patiently = { timeout: 60_000 };
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function otherProcess() {
  const script = `import { joinCluster } from ${JSON.stringify(join(import.meta.dirname, "shared-cluster.ts"))};
    await joinCluster({ folder: process.argv[1] }); console.log("joined");`;
  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script, folder], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(child.stdout, "data");
  return () => child.kill("SIGKILL") && once(child, "exit");
}

async function answers(url) {
  const client = await connect(url);
  return (await client.query("select 1").finally(() => client.end())).rowCount === 1;
}

test("two first starts share one private cluster, and the last one out stops it", async () => {
  const [first, second] = await Promise.all([openDatabase({ home }), openDatabase({ home })]);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect((await first.pool.query("show listen_addresses")).rows).toEqual([{ listen_addresses: "" }]);
  await first.pool.query("create table kept as select 7 as n");
  await first.close();
  expect((await second.pool.query("select n from kept")).rows).toEqual([{ n: 7 }]);
  await second.close();
  expect(serverPid(folder)).toBeUndefined();
});

test("a killed user does not keep it running", async () => {
  const use = await joinCluster({ folder });
  await (await otherProcess())();
  expect(await answers(use.url)).toBe(true);
  await use.leave();
  expect(serverPid(folder)).toBeUndefined();
});

test("it stops even when its last user is killed", async () => {
  const kill = await otherProcess();
  expect(serverPid(folder)).toBeDefined();
  await kill();
  await expect.poll(() => serverPid(folder), patiently).toBeUndefined();
});

test.each([
  ["names a live process", `${process.pid}\n`],
  ["is empty", ""],
])("a stale pid file that %s is survived", async (_, content) => {
  await (await joinCluster({ folder })).leave();
  writeFileSync(join(folder, "data/postmaster.pid"), content);
  utimesSync(join(folder, "data/postmaster.pid"), 1, 1);
  const use = await joinCluster({ folder });
  expect(await answers(use.url)).toBe(true);
  await use.leave();
});

test("a killed server is started again", async () => {
  const use = await joinCluster({ folder });
  const killed = serverPid(folder);
  process.kill(killed, "SIGKILL");
  await expect.poll(() => answers(use.url), patiently).toBe(true);
  expect(serverPid(folder)).not.toBe(killed);
  await use.leave();
  await expect.poll(() => serverPid(folder), patiently).toBeUndefined();
});

test("one who joins while the last user leaves gets a running server", async () => {
  let current = await joinCluster({ folder });
  for (let round = 0; round < 6; round++) {
    const later = (ms, work) => new Promise((resolve) => setTimeout(resolve, ms)).then(work);
    [current] = await Promise.all([joinCluster({ folder }), later(round * 2, current.leave)]);
    expect(await answers(current.url)).toBe(true);
  }
  await current.leave();
});
