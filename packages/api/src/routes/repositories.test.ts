import { renameSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { shell, turns, until } from "@rbs/features/testing";
import { git } from "@rbs/git/testing";
import { nameOnGithub } from "@rbs/github";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createTestApi, type TestApi } from "../testing/index.ts";

const [PEM] = rootCertificates;
let api: TestApi;
let path: string;

beforeAll(async () => {
  api = await createTestApi({
    script: turns(shell("echo one > one.txt"), "Done.", shell("echo two > two.txt"), "Done."),
    files: {
      "WORKSPACE.rbs":
        'native.define_agent_tool(name = "deploy", description = "Deploys", shell_cmd = "true")\n',
    },
  });
  path = `/api/repositories/${api.repository.id}`;
});
afterAll(() => api.close());

const save = (settings) => api.admin.patch(path, { settings });
const web = { name: "web", image: "nginx" };

test.each([
  ["branchTemplate", "agent work/{id}", "agent work/{id}"],
  ["branchTemplate", "bot/{name}-{id}", "{name} is not filled in"],
  ["branchTemplate", "main/{id}", "beside the branch main"],
  ["askFirstTools", ["bash", "write-file"], "write_file"],
  ["caCertificate", "/etc/ssl/ca.pem", "not the path"],
  ["caCertificate", PEM.slice(0, 300), "cut short"],
  ["caCertificate", `${PEM}\n-----BEGIN PRIVATE KEY-----`, "private key"],
  ["allowedHosts", ["a.example.com, b.example.com"], "cannot be in an allowlist"],
  ["privateHosts", ["example.com:99999"], "cannot be in an allowlist"],
  ["allowedGitUrls", ["https://git.example.com/team", "not an address"], "line 2"],
  ["allowedGitUrls", ["https://*.example.com/team"], "line 1: A * may stand only at the end"],
  ["allowedMcpUrls", ["mcp.example.com"], "whole address"],
  ["image", "docker pull node", "no image's name"],
  ["services", [web, web], "Two services"],
  ["services", [{ ...web, env: { "A B": "" } }], "cannot name a variable"],
  ["checkCommand", "true\0", "NUL"],
  ["cpus", 0.001, "at least"],
  ["linkedRepositories", ["absent"], "no other repository"],
  ["allowedBots", ["dependabot, renovate"], "not one login"],
])("%s that cannot work is refused (%#)", async (name, value, reason) => {
  const { status, body } = await save({ [name]: value });
  expect([status, body.error?.message]).toEqual([400, expect.stringContaining(reason)]);
  expect((await api.admin.get(path)).body.settings).toEqual(api.repository.settings);
});

test("values that work are saved, a whole repository can be sent back, and a misplaced field is refused", async () => {
  const settings = {
    branchTemplate: "bot/{user}/{date}-{slug}-{id}",
    askFirstTools: ["bash", "deploy", "memory_*", "-memory_list", "mcp__jira"],
    caCertificate: `\uFEFF# Ours\r\n${PEM.replaceAll("\n", "\r\n")}\r\n${PEM}`,
    image: "localhost:5000/acme/ci:1.2",
    allowedMcpUrls: ["https://mcp.example.com/mcp"],
    allowedBots: ["dependabot[bot]"],
  };
  expect((await save(settings)).body).toMatchObject({ settings });
  expect((await api.admin.patch(path, api.repository)).body).toEqual(api.repository);
  for (const ignored of [{ autoPush: true }, { defaultBranch: "other" }])
    expect((await api.admin.patch(path, ignored)).status).toBe(400);
});

test("a machine's whole bundle of certificates is saved", async () => {
  const caCertificate = [...rootCertificates, ...rootCertificates].join("\n");
  expect((await save({ caCertificate })).body.settings?.caCertificate).toBe(caCertificate);
  await save({ caCertificate: "" });
});

test("an environment test needs something to test, and is outdated by a change to that", async () => {
  const testPath = `${path}/environment/test`;
  const status = async () => (await api.admin.get(testPath)).body.test.status;
  expect((await api.admin.post(testPath)).text).toContain("nothing to test");
  await save({ checkCommand: "true" });
  await api.admin.post(testPath);
  await until(async () => (await status()) === "passed");
  await save({ followUpRounds: 1 });
  expect(await status()).toBe("passed");
  await save({ checkCommand: "" });
  expect(await status()).toBe("outdated");
});

test("an address or a GitHub name belongs to one repository", async () => {
  const url = join(api.root, "second");
  git(api.root, "clone", "-q", api.folder, url);
  const add = (body) => api.admin.post("/api/repositories", body);
  await api.admin.patch(path, { github: "acme/shop" });
  expect((await add({ url: api.folder })).body).toMatchObject({ id: api.repository.id, github: "acme/shop" });
  expect((await add({ url: api.folder, github: "acme/other" })).status).toBe(409);
  expect((await add({ url, github: "Acme/Shop" })).status).toBe(409);
  const second = `/api/repositories/${(await add({ url })).body.id}`;
  for (const taken of [{ github: "ACME/shop" }, { url: api.folder }])
    expect((await api.admin.patch(second, taken)).text).toContain(
      `belongs to the repository ${api.repository.name}`,
    );
  await api.admin.patch(path, { github: null });
});

test("a session goes on at a moved repository's new address, and a renamed default branch is followed", async () => {
  const { id } = await api.run("Write");
  const moved = join(api.root, "moved");
  expect((await api.admin.patch(path, { url: moved })).status).toBe(400);
  renameSync(api.folder, moved);
  expect((await api.admin.patch(path, { url: moved })).body).toMatchObject({ url: moved });
  await api.admin.post(`/api/sessions/${id}/messages`, { message: "More" });
  await api.settled(id);
  expect(git(moved, "show", `rbs/${id}:two.txt`)).toBe("two");

  git(moved, "branch", "-m", "main", "trunk");
  await api.admin.get(`${path}/branches`);
  expect((await api.admin.get(path)).body.defaultBranch).toBe("trunk");
});

test.each([
  ["https://git.example.com/acme/shop.git", "acme/shop"],
  ["git@GIT.example.com:acme/shop", "acme/shop"],
  ["ssh://git@git.example.com:2222/acme/shop.git/", "acme/shop"],
  ["https://github.com/acme/shop", null],
  ["https://git.example.com.example.org/acme/shop", null],
  ["/git.example.com/acme/shop", null],
])("on an Enterprise host, %s has the name %s", (url, name) => {
  expect(nameOnGithub(url, "https://git.example.com/api/v3")).toBe(name);
});
