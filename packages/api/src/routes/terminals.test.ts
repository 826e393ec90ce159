import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { call } from "@rbs/agent/testing";
import { cast, gate, mergingLead, shell, turns, until } from "@rbs/features/testing";
import { git } from "@rbs/git/testing";
import { TerminalMessage } from "@rbs/protocol";
import { workFolder } from "@rbs/runtime";
import { changeRepository, getSession } from "@rbs/store";
import { expect, onTestFinished, test } from "vitest";
import { createTestApi, type TestApiOptions } from "../testing/index.ts";
import { TerminalClient } from "../testing/terminal-client.ts";

const SHELL = { size: { rows: 24, columns: 80 }, reconnectable: true };

async function start(options: TestApiOptions) {
  const api = await createTestApi(options);
  onTestFinished(() => api.close());
  /** Who made each checkpoint, and of which files. */
  const changes = async (id: string) =>
    (await api.eventsOf(id, "checkpoint")).map(
      ({ by, agentId, files }) => `${by?.name ?? agentId}: ${files.map(({ path }) => path).join(" ")}`,
    );
  return { api, changes, ada: await api.person("Ada", "member") };
}

test("a terminal at a finished agent on another worker: who gets one, what it keeps, and how it ends", async () => {
  const { api, ada, changes } = await start({
    script: turns(shell("echo one > a.txt"), shell("echo two > a.txt"), "Done."),
    worker: false,
  });
  const { runtime: worker } = await api.addWorker();
  const { id, branch } = await api.run("Write");
  const path = `/api/sessions/${id}/terminals`;
  const allow = (terminalAccess) =>
    changeRepository(api.db, api.repository.id, { settings: { terminalAccess } });

  expect((await ada.post(path, SHELL)).body.error.message).toContain("Only admins");
  await allow("members");
  expect((await api.viewer.post(path, SHELL)).status).toBe(403);
  expect((await ada.post(path, { agentId: "nobody" })).status).toBe(404);
  expect((await ada.post(path, { seq: 9999 })).status).toBe(404);

  const piped = await TerminalClient.open(ada, id, { command: "cat a.txt -; echo oh >&2; exit 3" });
  piped.send(TerminalMessage.data, Buffer.from("typed"));
  piped.send(TerminalMessage.endOfInput);
  expect([await piped.ended, piped.screen, piped.stderr]).toEqual([
    { exitCode: 3, reason: null },
    "two\ntyped",
    "oh\n",
  ]);

  const [{ seq }] = await api.eventsOf(id, "tool.started");
  const past = await TerminalClient.open(ada, id, { seq, command: "cat a.txt; touch thrown-away" });
  expect([(await past.ended)?.exitCode, past.screen]).toEqual([0, "one\n"]);

  const first = await TerminalClient.open(ada, id, SHELL);
  await first.run("kept=$((6*7)); echo $TERM");
  await expect(TerminalClient.connect(ada, first.path, { origin: "http://127.0.0.1:1" })).rejects.toThrow(
    "403",
  );
  for (const other of [api.admin, api.viewer, api.stranger()]) {
    const intruder = await TerminalClient.connect(other, first.path);
    expect([(await intruder.ended)?.exitCode, intruder.screen]).toEqual([null, ""]);
  }
  expect((await api.admin.post(path, SHELL)).body.error.message).toContain("Ada is using");

  const second = await TerminalClient.connect(ada, first.path);
  expect(await first.ended).toMatchObject({ isStillOpen: true });
  await second.run("echo $kept > b.txt");
  expect(second.screen).toContain("xterm-256color");
  await allow("admins");
  expect((await second.ended)?.reason).toContain("Your access has ended");
  await until(async () => (await ada.get(path)).body.terminals.length === 0);
  expect(api.fileOn(branch, "b.txt").trim()).toBe("42");
  expect(git(api.folder, "log", "-1", "--format=%an", branch).trim()).toBe("Ada");

  await allow("members");
  worker.settings.seatIdleMinutes = 0.05;
  const forgotten = await TerminalClient.open(ada, id, { command: "touch c.txt; sleep 600" });
  expect((await forgotten.ended)?.reason).toContain("not used for 0.05 minutes");

  expect(await changes(id)).toEqual(["lead: a.txt", "lead: a.txt", "Ada: b.txt", "Ada: c.txt"]);
  expect((await api.eventsOf(id, "session.status")).map(({ status }) => status)).toEqual(["done"]);
  expect(await api.eventsOf(id, "model.request")).toHaveLength(3);
  const { entries } = (await api.admin.get("/api/audit?action=session.open_terminal")).body;
  expect(entries.map(({ personName, detail }) => `${personName} ${detail}`).slice(1, 3)).toEqual([
    "Ada lead",
    `Ada lead at step ${seq}: cat a.txt; touch thrown-away`,
  ]);
});

test("beside a working agent, a person's changes are theirs: between calls, after a hand-back and at a stop", async () => {
  const [thinking, last] = [gate(), gate()];
  onTestFinished(last.open);
  const heard: string[] = [];
  const { api, ada, changes } = await start({
    settings: { terminalAccess: "members" },
    script: turns(
      () => thinking.opened.then(() => shell("touch own")),
      shell("touch /tmp/began; until [ -e /tmp/go ]; do sleep 0.05; done"),
      ({ lastUserText }) => {
        heard.push(lastUserText);
        return last.opened.then(() => "Done.");
      },
    ),
  });
  const id = await api.start("Work");
  const lead = `/api/sessions/${id}/agents/lead`;
  await until(async () => (await api.eventsOf(id, "model.request")).length > 0);
  const terminal = await TerminalClient.open(ada, id, SHELL);
  await terminal.run("touch between");
  thinking.open();

  await terminal.run("until [ -e /tmp/began ]; do sleep 0.05; done");
  expect((await ada.post(`${lead}/hand-back`, {})).status).toBe(409);
  expect((await ada.post(`${lead}/take-over`)).status).toBe(200);
  await terminal.run("touch during /tmp/go");
  await until(async () => (await changes(id)).length === 3);
  await terminal.run("echo by-hand > taken");
  expect(heard).toEqual([]);
  expect((await ada.post(`${lead}/hand-back`, { message: "Go on" })).status).toBe(200);
  await until(() => heard[0]);
  for (const words of ["Go on", "+by-hand", "some of its changes may be theirs: during"])
    expect(heard[0]).toContain(words);

  await terminal.run("touch stopped");
  await ada.post(`/api/sessions/${id}/stop`);
  expect((await terminal.ended)?.reason).toBe("lead was stopped.");
  const isOnBranch = async () => {
    const { branch } = await getSession(api.db, id);
    return git(api.folder, "ls-tree", "--name-only", branch ?? "HEAD").includes("stopped");
  };
  await until(isOnBranch);
  expect(await changes(id)).toEqual([
    "Ada: between",
    "lead: own",
    "lead: during",
    "Ada: taken",
    "Ada: stopped",
  ]);
});

test("the set-up, which undoes what changes while it runs, waits for a person's terminal to end", async () => {
  const [typed, left] = [gate(), gate()];
  onTestFinished(left.open);
  const { api, ada } = await start({
    files: { "package.json": "{}" },
    settings: { terminalAccess: "members", setupCommand: "true" },
    script: turns(
      () => typed.opened.then(() => shell("true")),
      () => left.opened.then(() => shell("true")),
      "Done.",
    ),
  });
  const id = await api.start("Work");
  const count = async (type) => (await api.eventsOf(id, type)).length;
  await until(() => count("model.request"));
  const terminal = await TerminalClient.open(ada, id, SHELL);
  await terminal.run("echo >> package.json");
  typed.open();
  await until(async () => (await count("model.request")) === 2);
  expect(await count("sandbox.prepared")).toBe(1);
  expect(await api.eventsOf(id, "notice")).toMatchObject([{ text: expect.stringContaining("once Ada has") }]);

  terminal.send(TerminalMessage.data, Buffer.from("exit\r"));
  await terminal.ended;
  left.open();
  await api.settled(id);
  expect(await count("sandbox.prepared")).toBe(2);
});

test("what a person types while the set-up runs again waits for its end, and is kept as theirs", async () => {
  const [opened, typed] = [gate(), gate()];
  onTestFinished(typed.open);
  const { api, ada, changes } = await start({
    files: { "package.json": "{}\n", "a.txt": "" },
    settings: {
      terminalAccess: "members",
      setupCommand:
        "grep -q more package.json || exit 0; touch ~/begun; until [ -e ~/go ]; do sleep 0.05; done",
    },
    script: turns(
      () => opened.opened.then(() => shell("echo more >> package.json")),
      () => typed.opened.then(() => "Done."),
    ),
    env: { RBS_READY_CLONES: "0" },
  });
  const id = await api.start("Work");
  await until(async () => (await api.eventsOf(id, "model.request")).length);
  const early = await TerminalClient.open(ada, id, SHELL);
  await until(() => early.screen.includes("$ "));
  opened.open();
  const work = workFolder(api.runtime, api.runtime.id);
  const home = `${work}/${readdirSync(work)[0]}/home`;
  await until(() => existsSync(`${home}/begun`));

  const ran = early.run("echo typed >> a.txt");
  const late = await TerminalClient.open(ada, id, { command: "echo command > b.txt" });
  await until(() => [early.screen, late.stderr].every((text) => text.includes("set-up is running")));
  writeFileSync(`${home}/go`, "");
  await Promise.all([ran, late.ended]);
  typed.open();
  const { branch } = await api.settled(id);
  expect([api.fileOn(branch, "a.txt").trim(), api.fileOn(branch, "b.txt").trim()]).toEqual([
    "typed",
    "command",
  ]);
  expect((await changes(id)).filter((change) => change.startsWith("lead"))).toEqual(["lead: package.json"]);
});

test("what a person changes while a merge is being checked survives the merge", async () => {
  const working = gate();
  const { api, ada, changes } = await start({
    files: { "list.txt": "a\nb\nc\nd\ne\n" },
    settings: {
      terminalAccess: "members",
      checkCommand:
        "grep -q first list.txt || exit 0; touch ~/checking; until [ -e ~/go ] || grep -q last list.txt; do sleep 0.05; done",
    },
    script: cast({
      lead: mergingLead(["api"]),
      api: turns(
        () =>
          working.opened.then(() =>
            call("str_replace", { path: "list.txt", old_string: "a", new_string: "first" }),
          ),
        "Changed.",
      ),
    }),
  });
  const id = await api.start("Work");
  const terminal = await TerminalClient.open(ada, id, SHELL);
  await terminal.run("true");
  working.open();
  const work = workFolder(api.runtime, api.runtime.id);
  const home = await until(() =>
    readdirSync(work)
      .map((clone) => `${work}/${clone}/home`)
      .find((folder) => existsSync(`${folder}/checking`)),
  );
  await terminal.run("sed -i s/e/last/ list.txt");
  writeFileSync(`${home}/go`, "");

  const { branch } = await api.settled(id);
  expect(api.fileOn(branch, "list.txt").trim()).toBe("first\nb\nc\nd\nlast");
  expect((await changes(id)).at(-1)).toBe("Ada: list.txt");
});
