import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { inspectRemote, Mirror, SessionRepository, UnknownRevisionError } from "../index.ts";
import {
  commitAll,
  createRepository,
  git,
  readTree,
  serveRepositories,
  TestSession,
  writeFiles,
} from "../testing/index.ts";

let root: string;
let origin: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "rbs-git-test-"));
  origin = createRepository(join(root, "origin"), { a: "1\n", "docs/b": "2\n" }, "trunk/ü");
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true, force: true });
});

async function mirrorOf(url, options?) {
  const mirror = await Mirror.open(join(root, "mirrors"), url, options);
  await mirror.fetch();
  return mirror;
}

function bareCopy() {
  git(root, "clone", "-q", "--bare", origin, "bare.git");
  return join(root, "bare.git");
}

function addHook(gitFolder, name, script) {
  writeFiles(gitFolder, { [`hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(gitFolder, "hooks", name), 0o755);
}

async function commitNote(mirror, content = "note\n", path = "note") {
  const { commit: parent } = await mirror.resolve();
  return mirror.commitFiles({ parent, changes: [{ path, content }], message: "Save a note" });
}

describe("inspecting", () => {
  test("a folder inside a checkout finds its top and its branch, whatever GIT_DIR says", async () => {
    vi.stubEnv("GIT_DIR", join(root, "elsewhere"));
    expect(await inspectRemote(join(origin, "docs"))).toMatchObject({
      url: origin,
      kind: "checkout",
      defaultBranch: "trunk/ü",
    });
  });

  test("tells a missing folder, a plain folder and an empty repository apart", async () => {
    await expect(inspectRemote(join(root, "absent"))).rejects.toMatchObject({ reason: "not-a-repository" });
    mkdirSync(join(root, "plain"));
    await expect(inspectRemote(join(root, "plain"))).rejects.toMatchObject({ reason: "not-a-repository" });
    git(join(root, "plain"), "init", "-q");
    await expect(inspectRemote(join(root, "plain"))).rejects.toMatchObject({ reason: "no-commit" });
  });

  test("a server whose HEAD names no branch gives the branch that it has", async () => {
    const bare = bareCopy();
    git(bare, "symbolic-ref", "HEAD", "refs/heads/master");
    expect(await inspectRemote(bare)).toMatchObject({ kind: "bare", defaultBranch: "trunk/ü" });
  });
});

describe("a mirror", () => {
  test("resolves branches, tags, commits and pull requests by their exact names", async () => {
    const first = git(origin, "rev-parse", "HEAD");
    git(origin, "tag", "-a", "-m", "Tag", "v1");
    git(origin, "tag", "both");
    const second = commitAll(origin, { a: "2\n" });
    const odd = ["both", "-dash", "@", "a$(b)'#", "deadbeef"];
    for (const name of odd) git(origin, "update-ref", `refs/heads/${name}`, second);
    const pull = git(origin, "commit-tree", "-m", "Pull", "-p", second, "HEAD^{tree}");
    git(origin, "update-ref", "refs/pull/7/head", pull);
    const loose = git(origin, "commit-tree", "-m", "Loose", "HEAD^{tree}");
    const mirror = await mirrorOf(origin);

    expect(await mirror.resolve()).toEqual({ commit: second, kind: "branch", branch: "trunk/ü" });
    for (const name of odd)
      expect(await mirror.resolve(name)).toEqual({ commit: second, kind: "branch", branch: name });
    expect(await mirror.resolve("v1")).toEqual({ commit: first, kind: "tag", branch: null });
    expect(await mirror.resolve("refs/tags/both")).toMatchObject({ commit: first });
    expect(await mirror.resolve(first.slice(0, 8))).toMatchObject({ commit: first, kind: "commit" });
    expect(await mirror.resolve("refs/pull/7/head")).toMatchObject({ commit: pull, kind: "ref" });
    expect(await mirror.resolve(loose)).toMatchObject({ commit: loose });
    for (const name of ["absent", "both~1", "refs/pull/8/head", "1".repeat(40), "", "a\nboth"])
      await expect(mirror.resolve(name)).rejects.toThrow(UnknownRevisionError);
  });

  test("follows deleted branches and a detached HEAD, with several fetches at once and a stale git lock", async () => {
    git(origin, "branch", "old");
    const mirror = await mirrorOf(origin);
    git(origin, "branch", "-m", "old", "old/new");
    commitAll(origin, { a: "2\n" });
    git(origin, "checkout", "-q", "--detach");
    const detached = commitAll(origin, { a: "3\n" });
    writeFiles(mirror.folder, { "refs/heads/trunk/ü.lock": "" });
    await Promise.all([1, 2, 3].map(() => mirrorOf(origin)));
    expect((await mirror.branches()).map((branch) => branch.name).sort()).toEqual(["old/new", "trunk/ü"]);
    expect(await mirror.resolve()).toEqual({ commit: detached, kind: "commit", branch: null });
  });

  test("reads files, history and renames", async () => {
    const first = git(origin, "rev-parse", "HEAD");
    const second = commitAll(
      origin,
      { a: null, "new\nname": "1\n", bin: Buffer.from([0, 255, 10]) },
      "Move\n\nOp: 1",
    );
    const mirror = await mirrorOf(origin);
    expect(await mirror.listFiles(second, "docs")).toMatchObject([{ path: "docs/b", bytes: 2 }]);
    const files = await mirror.readFiles(second, ["bin", "docs", "absent", "../x", "new\nname"]);
    expect(Object.fromEntries(files)).toEqual({
      bin: Buffer.from([0, 255, 10]),
      "new\nname": Buffer.from("1\n"),
    });
    expect(await mirror.renames(first, second)).toEqual([{ from: "a", to: "new\nname" }]);
    expect(await mirror.log(second, { path: "docs" })).toMatchObject([{ commit: first, trailers: [] }]);
    expect(await mirror.log(second, { since: first })).toMatchObject([
      { subject: "Move", trailers: [["Op", "1"]] },
    ]);
  });

  test("commits files without a working tree, but never outside the repository or through a link", async () => {
    symlinkSync("docs", join(origin, "link"));
    const parent = commitAll(origin, {});
    const mirror = await mirrorOf(origin);
    const changes = [
      { path: "a", content: null },
      { path: "ü/new", content: "x\r\n" },
    ];
    const commit = await mirror.commitFiles({ parent, changes, message: "Edit" });
    expect((await mirror.listFiles(commit)).map((file) => file.path)).toEqual(["docs/b", "link", "ü/new"]);
    expect(await mirror.commitFiles({ parent: commit, changes, message: "Again" })).toBeNull();
    for (const path of ["../x", ".git/config", "/x"])
      await expect(commitNote(mirror, "x", path)).rejects.toThrow("inside");
    for (const path of ["link/x", "docs"])
      await expect(commitNote(mirror, "x", path)).rejects.toThrow("in the way");
  });

  test("gives one start commit per tree, and a thin pack for the next", async () => {
    const files = Object.fromEntries(
      Array.from({ length: 50 }, (_, n) => [`src/${n}`, crypto.randomUUID().repeat(9)]),
    );
    const bases = [commitAll(origin, files), commitAll(origin, {}), commitAll(origin, { a: "2\n" })];
    const mirror = await mirrorOf(origin);
    const [first, same, next] = await Promise.all(bases.map((base) => mirror.startCommit(base)));
    expect(same).toBe(first);
    const packs = [await mirror.startPack(first, "1".repeat(40)), await mirror.startPack(next, first)];
    expect(packs.map((pack) => pack.thinAgainst)).toEqual([null, first]);
    expect(packs[1].pack.length).toBeLessThan(packs[0].pack.length / 10);
    const rebuilt = await SessionRepository.open(join(root, "rebuilt"));
    await rebuilt.addPacks(packs);
    expect(await rebuilt.listFiles(next)).toEqual(await mirror.listFiles(bases[2]));
  });

  test.each([true, false])(
    "of a shallow clone carries a session to its branch (shared folders: %s)",
    async (sharesFolders) => {
      const session = await TestSession.create({ a: "1\n" }, (folder) => {
        commitAll(folder, { a: "2\n" }, "Second");
        git(root, "clone", "-q", "--depth=1", `file://${encodeURI(folder)}`, "shallow");
        rmSync(folder, { recursive: true });
        git(root, "clone", "-q", "shallow", folder);
      });
      onTestFinished(() => session.close());
      const lead = await session.clone({ sharesFolders });
      expect(await lead.run("git log --format=%s")).toBe("Second");
      const { commit: checkpoint } = await lead.step("echo 3 >a");
      const { commit } = await session.repository.resultCommit({
        checkpoint,
        parents: [session.base],
        message: "Third",
        date: new Date(),
      });
      expect(await session.repository.push({ url: session.origin }, commit, "rbs/1")).toEqual({
        status: "ok",
      });
      expect(git(session.origin, "log", "--format=%s", "rbs/1")).toBe("Third\nSecond");
    },
  );
});

describe("a push", () => {
  test("tells ok, moved, refused and unreachable apart, and never forces", async () => {
    const bare = bareCopy();
    const mirror = await mirrorOf(bare);
    const [one, two] = [await commitNote(mirror, "1"), await commitNote(mirror, "2")];
    expect(await mirror.push(one, "trunk/ü")).toEqual({ status: "ok" });
    expect(await mirror.push(one, "trunk/ü")).toEqual({ status: "ok" });
    expect(await mirror.push(two, "trunk/ü")).toMatchObject({ status: "moved" });
    expect(git(bare, "rev-parse", "trunk/ü")).toBe(one);
    expect(await mirror.push(two, "trunk")).toMatchObject({ status: "refused" });
    addHook(bare, "pre-receive", "echo Reviews are required; exit 1");
    expect(await mirror.push(two, "other")).toEqual({
      status: "refused",
      detail: expect.stringContaining("Reviews are"),
    });
    rmSync(bare, { recursive: true });
    expect(await mirror.push(two, "other")).toMatchObject({ status: "unreachable" });
  });

  test("over HTTP uses a token that reaches no argument, file or credential store", async () => {
    const bare = bareCopy();
    const token = "s3cret $token'";
    const server = await serveRepositories(root, token);
    onTestFinished(() => server.close());
    const url = `${server.url}/bare.git`;
    const settings = `[credential]\nhelper = store --file ${root}/stored\n[trace2]\nnormalTarget = ${root}/trace\n`;
    writeFiles(root, { settings });
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(root, "settings"));

    await expect(inspectRemote(url)).rejects.toMatchObject({ reason: "denied" });
    await expect(inspectRemote({ url, credentials: { token: "wrong" } })).rejects.toMatchObject({
      reason: "denied",
    });
    await expect(inspectRemote({ url: `${url}x`, credentials: { token } })).rejects.toMatchObject({
      reason: "not-a-repository",
    });
    const mirror = await mirrorOf(url, { credentials: async () => ({ token }) });
    const commit = await commitNote(mirror);
    expect(await mirror.push(commit, "notes")).toEqual({ status: "ok" });
    expect(git(bare, "rev-parse", "notes")).toBe(commit);
    expect(readFileSync(join(root, "trace"), "utf8")).toContain("remote-http");
    expect(JSON.stringify(readTree(root))).not.toContain("s3cret");

    await server.close();
    await expect(mirror.fetch()).rejects.toMatchObject({ reason: "unreachable" });
    expect(await mirror.push(commit, "notes")).toMatchObject({ status: "unreachable" });
  });
});

describe("a person's checkout", () => {
  beforeEach(() => {
    for (const name of ["pre-receive", "post-merge", "reference-transaction", "post-index-change"])
      addHook(join(origin, ".git"), name, `touch ${root}/hook-ran`);
  });
  const quietly = (...args) => git(origin, "-c", "core.hooksPath=/dev/null", ...args);

  test("is read as it is, and not one byte of it changes", async () => {
    writeFiles(origin, { ".gitignore": "*.log\n", "crlf.txt": "x\n" });
    quietly("add", ".");
    quietly("commit", "-qm", "More");
    quietly("config", "core.autocrlf", "true");
    writeFiles(origin, { "crlf.txt": "x\r\n" });
    const mirror = await mirrorOf(origin);
    const start = await mirror.startCommit((await mirror.resolve()).commit);
    expect(await mirror.snapshotWorkingTree(start)).toBeNull();

    writeFiles(origin, { staged: "1\n", a: "edited\n", "docs/b": null, "new/ü": "1\n", "x.log": "" });
    quietly("add", "staged");
    quietly("init", "-q", "nested");
    const before = [readTree(origin), readTree(join(origin, ".git"))];
    const snapshot = await mirror.snapshotWorkingTree(start);
    expect([readTree(origin), readTree(join(origin, ".git"))]).toEqual(before);
    expect(existsSync(join(root, "hook-ran"))).toBe(false);

    const rebuilt = await SessionRepository.open(join(root, "rebuilt"));
    await rebuilt.addPacks([await mirror.startPack(start), snapshot]);
    const changes = (await rebuilt.diff(start, snapshot.commit)).flatMap((file) =>
      [file.oldPath ?? [], file.path].flat(),
    );
    expect(changes.sort()).toEqual(["a", "docs/b", "new/ü", "staged"]);
  });

  test("gets other branches by a push, and its own by a fast-forward that keeps their changes", async () => {
    const mirror = await mirrorOf(origin);
    const commit = await commitNote(mirror);
    quietly("config", "receive.denyCurrentBranch", "ignore");
    expect(await mirror.push(commit, "trunk/ü")).toMatchObject({ status: "refused" });
    writeFiles(origin, { a: "staged\n", "docs/b": "unstaged\n" });
    quietly("add", "a");
    expect(await mirror.fastForwardCheckout(commit, "other")).toMatchObject({ status: "refused" });
    expect(await mirror.fastForwardCheckout(commit, "trunk/ü")).toEqual({ status: "ok" });
    expect(await mirror.push(commit, "rbs/memory")).toEqual({ status: "ok" });
    expect(quietly("status", "-s")).toBe("M  a\n M docs/b");
    expect(readTree(origin).note).toBe("note\n");
    expect(await mirror.fastForwardCheckout(await commitNote(mirror, "late"), "trunk/ü")).toMatchObject({
      status: "moved",
    });
    expect(existsSync(join(root, "hook-ran"))).toBe(false);
  });

  test.each([
    ["an edit", "a", { a: "mine\n" }],
    ["a deletion", "a", { a: null }],
    ["an untracked file", "note", { note: "mine\n" }],
    ["an ignored file", "note", { note: "mine\n", ".gitignore": "note\n" }],
    ["an unfinished rebase", "note", { ".git/rebase-merge/head-name": "" }],
  ])("is not moved over %s", async (_, path, files) => {
    const mirror = await mirrorOf(origin);
    const commit = await commitNote(mirror, "ours\n", path);
    quietly("config", "merge.autoStash", "true");
    writeFiles(origin, files);
    const before = [readTree(origin), quietly("rev-parse", "HEAD")];
    expect(await mirror.fastForwardCheckout(commit, "trunk/ü")).toMatchObject({ status: "refused" });
    expect([readTree(origin), quietly("rev-parse", "HEAD")]).toEqual(before);
  });
});
