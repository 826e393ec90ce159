import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProgram, pipesOf } from "../backends/local-shell.ts";
import { processesNamed } from "../testing/processes.ts";
import { openShellSandbox } from "./shell-sandbox.ts";

const DOCUMENTED_TOOLS = "base64 cat dd grep head mkdir mkfifo rm tail tee wc".split(" ");

/** A control shell whose PATH holds only these programs, as in a team's own image. */
async function shellWith(programs) {
  const folder = mkdtempSync(join(tmpdir(), "rbs-image-"));
  onTestFinished(() => rmSync(folder, { recursive: true, maxRetries: 3 }));
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(folder, name));
  const pipes = pipesOf(spawn(join(folder, "sh"), ["-s"], { env: { PATH: folder }, detached: true }));
  const sandbox = await openShellSandbox(
    {
      backend: "host",
      pipes,
      scratch: folder,
      online: true,
      pathOf: (path) => path.replace("/home/agent", folder),
    },
    { mounts: [], network: { mode: "full" } },
  );
  onTestFinished(() => sandbox.close());
  return sandbox;
}

const fromMachine = (names) => Object.fromEntries(names.map((name) => [name, findProgram(name)]));
const IMAGES = {
  "only the documented tools": () => fromMachine([...DOCUMENTED_TOOLS, "sh", "setsid", "sleep"]),
  "bash as sh, and perl for setsid": () => ({
    ...fromMachine([...DOCUMENTED_TOOLS, "perl", "sleep"]),
    sh: findProgram("bash"),
  }),
  BusyBox(skip) {
    const busybox = findProgram("busybox") ?? skip("busybox is not on PATH");
    const applets = execFileSync(busybox, ["--list"], { encoding: "utf8" }).trim().split("\n");
    return Object.fromEntries(applets.map((name) => [name, busybox]));
  },
};

test.for(Object.keys(IMAGES))("the control shell works with %s", async (image, { skip }) => {
  const sandbox = await shellWith(IMAGES[image](skip));
  const data = randomBytes(100_000);
  await sandbox.writeFile("new/file", data);
  expect((await sandbox.readFile("new/file", { offset: 5 })).equals(data.subarray(5))).toBe(true);
  expect((await sandbox.exec("cat", { stdin: data })).stdout.equals(data)).toBe(true);

  for (const plain of [false, true]) {
    const large = await sandbox.exec("echo ab; head -c 20000000 /dev/zero; echo yz; echo err >&2; exit 3", {
      maxOutputBytes: 6,
      plain,
    });
    expect([String(large.stdout), String(large.stderr), large.exitCode]).toEqual(["ab\nyz\n", "err\n", 3]);
    expect(large.overflow.totalBytes).toBe(20_000_006);
  }

  const nap = `sleep 600.${process.pid}`;
  const command = await sandbox.start(`(${findProgram("setsid")} ${nap} &); sleep 600`);
  await expect.poll(() => processesNamed(nap), { timeout: 30_000 }).toBe(1);
  await command.kill();
  await expect.poll(() => processesNamed(nap), { timeout: 30_000 }).toBe(0);

  const piped = await sandbox.openProcess("read line; echo got $line");
  let heard = "";
  piped.onData((chunk) => {
    heard += chunk;
  });
  await piped.write("this\n");
  expect([(await piped.finished).exitCode, heard]).toEqual([0, "got this\n"]);
});

test.for(Object.keys(IMAGES))(
  "a plain script leaves the control shell as it was, with %s",
  async (image, { skip }) => {
    const sandbox = await shellWith(IMAGES[image](skip));
    const run = (script, options) => sandbox.exec(script, { plain: true, ...options });
    const data = randomBytes(100_000);
    expect((await run("cat", { stdin: data })).stdout.equals(data)).toBe(true);
    expect(await run("set -e; LEFT=1; export LEFT; cd /; false; echo went on")).toMatchObject({
      exitCode: 1,
      stdout: Buffer.alloc(0),
    });
    expect(String((await run("if then")).stderr)).toMatch(/syntax error/i);
    const split = await run('words="a b"; set -- $words; echo "$# [$LEFT]"', { env: { IFS: ":" } });
    expect(String(split.stdout)).toBe("2 []\n");

    const nap = `sleep 601.${process.pid}`;
    const stop = new AbortController();
    const stopped = run(`${nap} | cat; echo went on`, { signal: stop.signal });
    await expect.poll(() => processesNamed(nap), { timeout: 30_000 }).toBe(1);
    stop.abort();
    expect(await stopped).toMatchObject({ ended: "aborted", stdout: Buffer.alloc(0) });
    await expect.poll(() => processesNamed(nap), { timeout: 30_000 }).toBe(0);
    expect(String((await run("echo alive")).stdout)).toBe("alive\n");
  },
);

test("an image that lacks tools is told which", async () => {
  const tools = DOCUMENTED_TOOLS.filter((name) => name !== "base64");
  await expect(shellWith(fromMachine([...tools, "sh"]))).rejects.toThrow(/lacks base64, setsid/);
});
