// Installs the product outside the checkout, from a tarball and from a git URL, and uses each.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { fail, root, say } from "./project.mjs";
import { build, install } from "./set-up.mjs";
import { isolate } from "./test-environment.mjs";

const START_MS = 120_000;
const ONE_PIXEL_GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

// `npm run` exports this project's npm settings, which a user's install would not have.
const userEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(ignore_scripts|local_prefix)$/.test(name)),
);

function output(program, args, cwd, env = userEnvironment) {
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

const sources = {
  async tarball(folder) {
    await install();
    await build({ onlyIfChanged: true });
    const args = ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder];
    return join(folder, output("npm", args, root).trim());
  },
  git: () => `git+${pathToFileURL(root)}#${output("git", ["rev-parse", "HEAD"], root).trim()}`,
};

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function checkServe(rbs, cwd, env) {
  const port = await freePort();
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`);
  const server = spawn(rbs, ["serve", "--port", String(port)], { cwd, env, stdio: "inherit" });
  const exit = once(server, "exit");
  try {
    const deadline = Date.now() + START_MS;
    while (!(await get("/api/health").catch(() => undefined))?.ok) {
      assert.equal(server.exitCode, null, "rbs serve ended before it was ready");
      assert.ok(Date.now() < deadline, "/api/health never answered 200");
      await sleep(250);
    }
    const script = /<script[^>]* src="(\/[^"]+)"/.exec(await (await get("/")).text())?.[1];
    assert.ok(script, "the first page names no script");
    assert.match((await get(script)).headers.get("content-type"), /javascript/);
  } finally {
    server.kill("SIGTERM");
    await exit;
  }
}

async function check(name) {
  const folder = mkdtempSync(join(tmpdir(), "rbs-package-"));
  try {
    const source = await sources[name](folder);
    const project = join(folder, "project");
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), "{}");
    say(`Installing ${source}`);
    output("npm", ["install", "--loglevel=error", source], project);

    const rbs = join(project, "node_modules/.bin/rbs");
    const env = { ...isolate({ ...userEnvironment }), RBS_HOME: join(folder, "home") };
    writeFileSync(join(folder, "product.star"), "print(6 * 7)\n");
    assert.equal(output(rbs, ["eval", "product.star"], folder, env), "42\n");
    // Images are decoded by native code, which the bundle cannot hold.
    writeFileSync(join(project, "dot.gif"), Buffer.from(ONE_PIXEL_GIF, "base64"));
    const read = ["tool", "run", "read_files", "--input", '{"paths": ["dot.gif"]}'];
    assert.doesNotMatch(output(rbs, read, project, env), /cannot be decoded/);
    await checkServe(rbs, folder, env);
    say(`The ${name} install works`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sources);
if (!chosen.every((name) => Object.hasOwn(sources, name)))
  fail("Usage: npm run test:package [-- tarball|git]");
for (const name of chosen) await check(name);
