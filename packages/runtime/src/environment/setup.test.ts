import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { call } from "@rbs/agent/testing";
import {
  cast,
  mergingLead,
  outputs,
  servePrivateRegistry,
  setups,
  shell,
  turns,
  until,
} from "@rbs/features/testing";
import { harness } from "@rbs/features/testing/per-test";
import { commitAll, git } from "@rbs/git/testing";
import { changeRepository } from "@rbs/store";
import { expect, onTestFinished, test } from "vitest";
import { saveSecret } from "../secrets/editing.ts";
import { ARCHIVE_NAME, setupCacheOf } from "./setup-cache.ts";

const TOKEN = "npm_dummy0123456789abcdefghij";
const FILES = { "package.json": "one\n", "package-lock.json": "old\n", ".gitignore": "installed\n" };
const INSTALL =
  "mkdir -p installed; cp package.json installed/from; echo tool > ~/tool; cp package.json package-lock.json; touch stray";
const look = shell("cat installed/from ~/tool package-lock.json");

function archives(team) {
  const { root } = setupCacheOf(team.runtime);
  return existsSync(root) ? readdirSync(root).map((key) => join(root, key, ARCHIVE_NAME)) : [];
}

test("a second session reuses the set-up, until its command or a lock file changes", async () => {
  const team = await harness({
    files: FILES,
    settings: { setupCommand: INSTALL },
    script: turns(look, "Done."),
  });
  const run = async () => {
    const { id, result } = await team.run("Look");
    expect(result).toBeNull();
    return [...(await setups(team, id)), ...(await outputs(team, id))];
  };
  const commit = (files) => commitAll(team.folder, files);

  expect(await run()).toEqual(["ran", "one\ntool\nold"]);
  commit({ "source.js": "" });
  expect(await run()).toEqual(["cached", "one\ntool\nold"]);
  commit({ "package-lock.json": "new\n" });
  expect(await run()).toEqual(["ran", "one\ntool\nnew"]);
  await changeRepository(team.db, team.repository.id, { settings: { setupCommand: `${INSTALL}; true` } });
  expect((await run())[0]).toBe("ran");
});

test("the model is asked while a cached set-up is being unpacked", async () => {
  const team = await harness({
    files: FILES,
    settings: { setupCommand: INSTALL },
    script: turns(look, "Done."),
    env: { RBS_READY_CLONES: "0" },
  });
  await team.run("Look");
  // Unpacking from a pipe cannot end before the test has written to it.
  const [archive] = archives(team);
  const bytes = readFileSync(archive);
  execFileSync("sh", ["-c", 'rm "$0" && mkfifo "$0"', archive]);
  const asked = team.model.requests.length;
  const id = await team.start("Look");
  await until(() => team.model.requests.length > asked);
  await writeFile(archive, bytes);
  await team.settled(id);
  expect([...(await setups(team, id)), ...(await outputs(team, id))]).toEqual(["cached", "one\ntool\nold"]);
});

test("sessions that start together run it once, and teammates and merge checks reuse it", async () => {
  const team = await harness({
    files: FILES,
    settings: { setupCommand: `sleep 1; ${INSTALL}`, checkCommand: "test -f installed/from" },
    script: cast({ lead: mergingLead(["api"]), api: turns(shell("cp installed/from api.txt"), "Done.") }),
  });
  const sessions = await Promise.all([team.run("One"), team.run("Two")]);

  const all = (await Promise.all(sessions.map(({ id }) => setups(team, id)))).flat();
  expect(all.filter((kind) => kind !== "cached")).toEqual(["ran"]);
  expect(all.length).toBeGreaterThanOrEqual(6);
  for (const { check, branch } of sessions) {
    expect(check?.ok).toBe(true);
    expect(git(team.folder, "diff", "--name-only", `main..${branch}`)).toBe("api.txt");
  }
});

test("a fork's code and another base never fill the cache that the default branch reads", async () => {
  const team = await harness({ files: FILES, settings: { setupCommand: INSTALL }, script: turns("Done.") });
  const run = async (request) => setups(team, (await team.run("Look", request)).id);
  git(team.folder, "branch", "other");

  expect(await run({ options: { untrustedCode: true } })).toEqual(["ran"]);
  expect(archives(team)).toEqual([]);
  expect(await run({ base: "other" })).toEqual(["ran"]);
  expect(await run({})).toEqual(["ran"]);
  expect(await run({ options: { untrustedCode: true } })).toEqual(["cached"]);
});

test("a damaged cache entry is reported and replaced", async () => {
  const team = await harness({
    files: FILES,
    settings: { setupCommand: INSTALL },
    script: turns(look, "Done."),
  });
  await team.run("Fill");
  writeFileSync(archives(team)[0], "x".repeat(2000));
  const { id } = await team.run("Look");

  expect(await setups(team, id)).toEqual(["ran"]);
  expect((await team.eventsOf(id, "notice"))[0].text).toContain("The set-up cache was not used");
  expect(await setups(team, (await team.run("Again")).id)).toEqual(["cached"]);
});

test("a changed manifest runs the set-up again without its secrets, and only its lock file changes are kept", async () => {
  const team = await harness({
    files: { ...FILES, "source.js": "mine\n" },
    settings: {
      setupCommand: `echo "token [$TOKEN]"; ${INSTALL}; echo junk > source.js`,
      checkCommand: "grep two installed/from",
    },
    script: turns(
      shell("echo other > notes.txt"),
      [call("write_file", { path: "package.json", content: "two\n" }), look],
      "Done.",
    ),
  });
  await saveSecret(team.runtime, team.repository.id, "TOKEN", { value: TOKEN, roles: [], setup: true });
  const session = await team.run("Add a dependency");

  expect((await outputs(team, session.id))[1]).toBe("two\ntool\ntwo");
  expect(team.model.requests.at(-1).lastUserText).toContain("ran again. It succeeded. It updated lock files");
  // The lead's start and rerun, then the check's: the base from the cache, and the lead's manifest on top of it.
  const logs = (await team.eventsOf(session.id, "sandbox.prepared")).map(({ output }) => output.trim());
  expect(logs).toEqual(["token [***]", "token []", "", "token []"]);
  expect(session.check?.ok).toBe(true);
  expect(git(team.folder, "diff", "--name-only", `main..${session.branch}`)).toBe(
    "notes.txt\npackage-lock.json\npackage.json",
  );
  expect(team.fileOn(session.branch, "package-lock.json")).toBe("two");
});

test("a merged manifest sets the lead's sandbox up again", async () => {
  const lead = mergingLead(["api"]);
  const team = await harness({
    files: FILES,
    settings: { setupCommand: INSTALL },
    script: cast({
      lead: (request) => (request.lastResults[0]?.name === "merge_teammate" ? look : lead(request)),
      api: turns(shell("echo two > package.json"), "Done."),
    }),
  });
  expect(await outputs(team, (await team.run("Add")).id)).toEqual(["two\ntool\ntwo"]);
});

test("an agent that breaks the set-up is told, and its work fails the check", async () => {
  const team = await harness({
    files: FILES,
    settings: {
      setupCommand: "grep one package.json || { echo bad manifest; exit 3; }",
      checkCommand: "true",
    },
    script: turns(shell("echo two > package.json"), "Done."),
  });
  const session = await team.run("Break it");

  expect(team.model.requests.at(-1).lastUserText).toContain("The set-up command failed:\nbad manifest");
  expect(session).toMatchObject({ status: "done", check: { ok: false } });
});

test("set-up installs from a private npm registry, whose token is then in no sandbox, table or cache", async () => {
  const needle = [TOKEN.slice(0, 8), TOKEN.slice(8)].map((half) => `'${half}'`).join("");
  const search = `grep -rlas ${needle} /workspace /home /rbs/git /tmp /run/rbs; env | grep ${needle}; echo searched`;
  const manifest = (...names) =>
    JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, "1.0.0"])) });
  const team = await harness({
    files: { "package.json": manifest("acme-ui"), "package-lock.json": "{}", ".gitignore": "node_modules\n" },
    script: turns(
      [shell(`node -p 'require("acme-ui")'; cat ~/.npmrc`), shell(search)],
      call("write_file", { path: "package.json", content: manifest("acme-ui", "acme-db") }),
      [shell(`node -p 'require("acme-db")'`), shell(search)],
      "Done.",
    ),
  });
  const registry = await servePrivateRegistry(team.root, TOKEN, ["acme-ui", "acme-db"]);
  onTestFinished(registry.close);
  const setupCommand = `echo "//${registry.address}/:_authToken=$NPM_TOKEN" | tee ~/.npmrc
npm install --registry http://${registry.address} --no-audit --no-fund --no-update-notifier`;
  await changeRepository(team.db, team.repository.id, {
    settings: {
      setupCommand,
      network: "allowlist",
      privateHosts: [registry.address],
      setupSecretsOnRerun: true,
    },
  });
  await saveSecret(team.runtime, team.repository.id, "NPM_TOKEN", { value: TOKEN, roles: [], setup: true });
  const session = await team.run("Use the private packages");

  const npmrc = `//${registry.address}/:_authToken=${"*".repeat(TOKEN.length)}`;
  expect(await outputs(team, session.id)).toEqual([`acme-ui\n${npmrc}`, "searched", "acme-db", "searched"]);
  expect(team.fileOn(session.branch, "package-lock.json")).toContain("acme-db-1.0.0.tgz");
  const [archive] = archives(team).map((path) => readFileSync(path, "latin1"));
  expect(archive).toContain(npmrc);
  expect(archive).not.toContain(TOKEN);
  const { rows } = await team.db.pool.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  let stored = "";
  for (const { tablename } of rows)
    stored += JSON.stringify((await team.db.pool.query(`SELECT t::text FROM "${tablename}" t`)).rows);
  expect(stored).toContain("_authToken=***");
  expect(stored).not.toContain(TOKEN);
});
