import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "@rbs/sandbox";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Checkout, CheckpointTooLargeError } from "../index.ts";
import { commitAll, git, readTree, TestSession } from "../testing/index.ts";

async function begin(files, prepare?) {
  const session = await TestSession.create(files, prepare);
  onTestFinished(() => session.close());
  return { session, lead: await session.clone() };
}

async function expectRestorable(session, clone) {
  const repository = await session.rebuild();
  const restored = await session.clone({ head: clone.checkout.head, repository, sharesFolders: false });
  expect(readTree(restored.workspace)).toEqual(readTree(clone.workspace));
  expect(await restored.step(":")).toBeNull();
  return restored;
}

const pathsOf = (checkpoint) => checkpoint.files.map((file) => file.path);

describe("a new clone", () => {
  test.each([true, false])(
    "has the base's history and no changes (shared folders: %s)",
    async (sharesFolders) => {
      const { session } = await begin({ "a.txt": "1\n" }, (origin) =>
        commitAll(origin, { "a.txt": "2\n" }, "Second"),
      );
      const clone = await session.clone({ sharesFolders });
      expect(await clone.run("git log --format=%s; git status -sb")).toBe("Second\nFirst commit\n## work");
      expect(await clone.step("touch a.txt")).toBeNull();
    },
  );

  test("at a checkpoint shows the work so far in the agent's git diff", async () => {
    const { session, lead } = await begin({ "a.txt": "1\n", "b.txt": "1\n" });
    await lead.step("echo 2 >a.txt; rm b.txt; echo new >c.txt");
    const restored = await session.clone({ head: lead.checkout.head });
    expect(await restored.run("git status -s")).toBe(" M a.txt\n D b.txt\n?? c.txt");
  });

  test("without shared folders gets the last 100 commits", async () => {
    const { session } = await begin({ a: "" }, (origin) => {
      for (let n = 0; n < 105; n++) git(origin, "commit", "--allow-empty", "-qm", "Empty");
    });
    const clone = await session.clone({ sharesFolders: false });
    expect(await clone.run("git rev-list --count HEAD")).toBe("100");
  });

  test("of a commit without files works", async () => {
    const { session, lead } = await begin({});
    expect(await lead.step(":")).toBeNull();
    expect(pathsOf(await lead.step("echo 1 >a"))).toEqual(["a"]);
    await expectRestorable(session, lead);
  });
});

describe("a checkpoint", () => {
  test("in a new clone's first second sees an edit of the same size, since every file is older than the index", async () => {
    const { lead } = await begin({ "a.txt": "1\n", "d/b.txt": "1\n" });
    const [index, ...files] = (await lead.run("stat -c %Y .git/index a.txt d/b.txt")).split("\n").map(Number);
    expect(files.map((time) => time < index)).toEqual([true, true]);
    expect(pathsOf(await lead.step("echo 2 >d/b.txt"))).toEqual(["d/b.txt"]);
  });

  test("describes each file's change, in a small pack", async () => {
    const numbers = Array.from({ length: 3000 }, (_, n) => `${n + 1}\n`).join("");
    const { session, lead } = await begin({ "a.txt": numbers, gone: "x\n", old: "same\n", kind: "file\n" });
    const edit = await lead.step("sed -i -e '2s/.*/two/' -e '5d' -e '9a new' a.txt", { paths: ["a.txt"] });
    expect(edit.parent).toBe(session.start);
    expect(edit.pack.length).toBeLessThan(500);
    expect(edit.patch).toContain("-2\n+two\n");
    expect(edit.files[0].hunks).toEqual([
      { oldStart: 2, oldLines: 1, newStart: 2, newLines: 1 },
      { oldStart: 5, oldLines: 1, newStart: 4, newLines: 0 },
      { oldStart: 9, oldLines: 0, newStart: 9, newLines: 1 },
    ]);

    const mixed = await lead.step("rm gone; mv old new; ln -sf a.txt kind; printf '\\0' >bin; echo z >z");
    expect(mixed.files).toMatchObject([
      { path: "bin", status: "added", binary: true, hunks: [] },
      { path: "gone", status: "deleted", deletions: 1 },
      { path: "kind", status: "modified" },
      { path: "new", oldPath: "old", status: "renamed", hunks: [] },
      { path: "z", additions: 1, hunks: [{ oldStart: 0, oldLines: 0, newStart: 1, newLines: 1 }] },
    ]);
  });

  test("caps its patch and keeps the counts", async () => {
    const { lead } = await begin({});
    const { files, patch, patchTruncated } = await lead.step("seq 100000 >big; echo hello >small");
    expect(files.map((file) => file.additions)).toEqual([100000, 1]);
    expect(patchTruncated).toBe(true);
    expect(patch.length).toBeLessThan(70_000);
    expect(patch).toContain("+hello");
  });

  test("of named paths takes only those, yet follows links", async () => {
    const { lead } = await begin({ ".gitignore": ".env\n", "real/a": "1", "[b]": "1", b: "1" }, (origin) => {
      symlinkSync("real", join(origin, "folder"));
      symlinkSync("real/a", join(origin, "link"));
      commitAll(origin, {});
    });
    expect(pathsOf(await lead.step("echo 2 >'[b]'; echo 2 >b", { paths: ["/workspace/[b]"] }))).toEqual([
      "[b]",
    ]);
    expect(pathsOf(await lead.step("rm b", { paths: ["./b"] }))).toEqual(["b"]);
    expect(pathsOf(await lead.step("echo 2 >link", { paths: ["link"] }))).toEqual(["real/a"]);
    expect(pathsOf(await lead.step("echo 3 >folder/a", { paths: ["folder/a"] }))).toEqual(["real/a"]);
    expect(await lead.step("echo secret >.env")).toBeNull();
    expect(await lead.step(":", { paths: ["missing", "/tmp/outside", "../up"] })).toBeNull();
  });

  test("keeps a tracked file that is also ignored", async () => {
    const { session, lead } = await begin({ ".gitignore": "dist\n", "dist/kept": "1" });
    expect(pathsOf(await lead.step("echo 2 >dist/kept", { paths: ["dist/kept"] }))).toEqual(["dist/kept"]);
    expect(pathsOf(await lead.step("echo 3 >dist/kept"))).toEqual(["dist/kept"]);
    await expectRestorable(session, lead);
  });

  test("survives a nested repository, and stores it as files", async () => {
    const { session, lead } = await begin({ "a.txt": "v1\n", was: "a file" });
    await lead.step("git init -q sub; echo v2 > a.txt");
    expect(readTree((await expectRestorable(session, lead)).workspace)["a.txt"]).toBe("v2\n");
    expect(pathsOf(await lead.step("echo 1 >sub/f", { paths: ["sub/f"] }))).toEqual(["sub/f"]);
    await lead.step(`rm was; for d in was 'x y' 'x y/deep'; do
      git init -q "$d"; echo 1 >"$d/f"; git -C "$d" add f; git -C "$d" -c user.name=a -c user.email=a@b commit -qm m
    done`);
    await expectRestorable(session, lead);
  });

  test("keeps bytes whatever the attributes say, and lists no file that was left alone", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    const { session, lead } = await begin(
      { "crlf.txt": "a\r\nb\r\n", "old.txt": "x\r\n", "run.bat": "a\n" },
      (origin) => {
        const attributes = "* text=auto\n*.bat eol=crlf\n*.c ident\n*.psd filter=lfs diff=lfs -text\n";
        commitAll(origin, { ".gitattributes": attributes, "id.c": "$Id$\n", "art.psd": pointer });
      },
    );
    expect(await lead.step("touch *; rm run.bat id.c; git checkout -q .")).toBeNull();
    const edit = await lead.step("printf 'c\\r\\n' >>crlf.txt; printf 'n\\r\\n' >new.txt");
    expect(pathsOf(edit)).toEqual(["crlf.txt", "new.txt"]);
    const restored = readTree((await expectRestorable(session, lead)).workspace);
    expect(restored).toMatchObject({ "crlf.txt": "a\r\nb\r\nc\r\n", "new.txt": "n\r\n", "art.psd": pointer });
  });

  test("does not depend on the agent's own git", async () => {
    const { session, lead } = await begin({ a: "1\n" });
    await lead.step("git checkout -qb side; echo 2 >b; git add b; git commit -qm side");
    await lead.step(
      "git checkout -q work; echo 2 >a; git commit -qam main; git rebase -q work side; git gc -q",
    );
    await lead.step("git config core.fsmonitor false; echo c >>.git/info/exclude; echo 3 >c");
    await lead.step("rm -rf .git; echo 4 >d");
    await lead.step("git init -q; echo 5 >e");
    expect(Object.keys(readTree((await expectRestorable(session, lead)).workspace))).toHaveLength(5);
  });

  test("keeps submodules, links, modes and odd names", async () => {
    const { session, lead } = await begin({ ".gitmodules": '[submodule "lib"]\npath = lib\n' }, (origin) => {
      git(origin, "update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
      git(origin, "commit", "-qm", "Add a submodule");
    });
    const names = [
      "-rf",
      ":(glob)*",
      "a b",
      "it's",
      'q"\\',
      "new\nline",
      "tab\t",
      "日本語",
      "git~1",
      "$(x)`y`",
    ];
    for (const name of names) {
      await lead.sandbox.writeFile(name, name);
      expect(pathsOf(await lead.step(":", { paths: [name], message: name }))).toEqual([name]);
    }
    await lead.step(
      `echo 1 >"$(printf 'caf\\351')"; ln -s /dev/zero zero; ln -s nowhere broken; chmod +x ./-rf`,
    );
    await expectRestorable(session, lead);
    expect(await session.repository.listFiles(lead.checkout.head, "lib")).toMatchObject([{ mode: "160000" }]);
  });

  test("that fails says why, and the next one takes up its changes", async () => {
    const { session, lead } = await begin({});
    await expect(
      lead.step("echo 1 >a; git init -q sub; echo 1 >sub/f; cd /rbs/git; mv index good; echo damaged >index"),
    ).rejects.toThrow(/Could not save.*index/s);
    const next = await lead.step("mv /rbs/git/good /rbs/git/index; echo 1 >b", { paths: ["b"] });
    expect(pathsOf(next)).toEqual(["a", "b", "sub/f"]);
    await expectRestorable(session, lead);
  });

  test("needs no bash", async () => {
    const { session, lead } = await begin({ a: "1\n" });
    const exec = lead.sandbox.exec.bind(lead.sandbox);
    vi.spyOn(lead.sandbox, "exec").mockImplementation((script, options) =>
      exec(`sh -c ${shellQuote(script)}`, options),
    );
    await lead.run("touch leftover");
    await lead.checkout.undoSetup();
    expect(pathsOf(await lead.step("git init -q sub; echo 1 >sub/f"))).toEqual(["sub/f"]);
    expect(pathsOf(await lead.step("echo 2 >a", { paths: ["a"] }))).toEqual(["a"]);
    await expect(lead.step("truncate -s 256M huge")).rejects.toMatchObject({
      files: [{ path: "huge", bytes: 2 ** 28 }],
    });
    await lead.checkout.reset();
    await lead.checkout.moveTo(session.repository, session.start, { base: session.base });
    expect(readTree(lead.workspace)).toEqual({ a: "1\n", leftover: "" });
  });

  test("restores any sequence of file operations exactly", async () => {
    const { session, lead } = await begin({ a: "0\n", "d/a": "0\n" });
    const path = fc.constantFrom("a", "b", "d", "d/a", "d/e", "d/e/f");
    const clear = (p) => `rm -rf ${p} 2>/dev/null || :; mkdir -p $(dirname ${p}) 2>/dev/null`;
    const operation = fc.oneof(
      fc.tuple(path, fc.nat(2)).map(([p, n]) => `${clear(p)} && seq ${200 + n} >${p}`),
      path.map((p) => `${clear(p)} && ln -s /tmp ${p}`),
      path.map((p) => `${clear(p)} && git init -q ${p} && echo 1 >${p}/a`),
      path.map((p) => `[ ! -L ${p} ] && chmod +x ${p}`),
      path.map((p) => `rm -rf ${p}`),
    );
    const follower = await session.clone();
    for (const command of fc.sample(operation, { seed: 7, numRuns: 40 })) {
      await lead.step(`{ ${command}; } || :`);
      await follower.checkout.moveTo(session.repository, lead.checkout.head);
      expect(readTree(follower.workspace), command).toEqual(readTree(lead.workspace));
    }
    await expectRestorable(session, lead);
  });
});

describe("an oversized checkpoint", () => {
  const maxBytes = 100_000;

  test.each([
    ["a new file that is refused unread", "truncate -s 1G huge", "huge"],
    ["a new file that packs too large", "head -c 200000 /dev/urandom >'da ta'", "da ta"],
    ["a tracked file that grew", "head -c 900000 /dev/urandom >tracked", "tracked"],
    ["a folder of small files", "mkdir many; head -c 600000 /dev/urandom | split -b 3000 - many/", "many/"],
  ])("names %s, and the rest can be saved", async (_, command, path) => {
    const { session, lead } = await begin({ tracked: "1" });
    const error = await lead.step(`${command}; echo 1 >zsmall`, { maxBytes }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CheckpointTooLargeError);
    expect(error.files.map((file) => file.path)).toEqual([path]);
    expect(error.message).toContain(path);
    expect(lead.checkout.head).toBe(session.start);
    expect(pathsOf(await lead.step(":", { maxBytes, leaveOut: [path] }))).toEqual(["zsmall"]);
    await lead.step(`rm -r '${path}'; echo 2 >zsmall`, { maxBytes });
    await expectRestorable(session, lead);
  });

  test("goes through once the file is ignored, even if it is still left out", async () => {
    const { lead } = await begin({});
    await expect(lead.step("head -c 200000 /dev/urandom >data", { maxBytes })).rejects.toThrow(".gitignore");
    expect(pathsOf(await lead.step("echo data >.gitignore", { maxBytes, leaveOut: ["data"] }))).toEqual([
      ".gitignore",
    ]);
    expect(await lead.step(":", { maxBytes })).toBeNull();
  });
});

describe("after set-up", () => {
  test("tracked files are as before, and its leftovers stay on disk and out of checkpoints", async () => {
    const { lead } = await begin({ lock: "1\n", gone: "1\n", ".gitignore": "!*.keep\n" });
    await lead.run(
      "echo 2 >lock; rm gone; mkdir gen; echo 1 >'gen/[a] b'; echo 1 >x.keep; git init -q vendor",
    );
    await lead.checkout.undoSetup();
    expect(readTree(lead.workspace)).toMatchObject({ lock: "1\n", gone: "1\n", "gen/[a] b": "1\n" });
    expect(await lead.step("echo 1 >vendor/f")).toBeNull();
    expect(pathsOf(await lead.step("echo 1 >gen/mine"))).toEqual(["gen/mine"]);
    await lead.checkout.reset();
    expect(readTree(lead.workspace)).toMatchObject({ "x.keep": "1\n", "gen/[a] b": "1\n" });
  });

  test("thousands of leftovers are hidden by their folder, and a new file among them is kept", async () => {
    const { lead } = await begin({ a: "" });
    await lead.run("mkdir -p node_modules gen/sub; touch node_modules/a; cd gen/sub; seq 1500 | xargs touch");
    await lead.checkout.undoSetup();
    await lead.run("touch gen/from-the-start-command");
    await lead.checkout.undoSetup();
    expect(
      await lead.step("mkdir gen/.cache; touch node_modules/more gen/.cache/a; echo 1 >gen/sub/1"),
    ).toBeNull();
    expect(await lead.run("git status -s")).toBe("");
    const made = await lead.step("mkdir gen/new; echo 1 >'gen/new/[é] *'; echo 1 >gen/sub/mine");
    expect(pathsOf(made)).toEqual(["gen/new/[é] *", "gen/sub/mine"]);
    expect(pathsOf(await lead.step("rm gen/sub/mine"))).toEqual(["gen/sub/mine"]);
  });

  test("the versions of a large file are packed as differences", async () => {
    const { lead } = await begin({ a: "" });
    await lead.step("head -c 45000000 /dev/zero >big");
    for (const byte of [1, 2]) await lead.step(`printf ${byte} | dd of=big conv=notrunc 2>/dev/null`);
    expect(Number.parseInt(await lead.run("du -sm /rbs/git"), 10)).toBeLessThan(5);
    expect(pathsOf(await lead.step("echo 1 >a"))).toEqual(["a"]);
  });
});

describe("a second sandbox", () => {
  test("extends the same chain, in turn", async () => {
    const { lead } = await begin({});
    const subagent = lead.checkout.in(await lead.startSandbox());
    await lead.run("echo 1 >a; echo 1 >b");
    const [first, second] = await Promise.all([
      subagent.checkpoint({ paths: ["a"], message: "One" }),
      lead.checkout.checkpoint({ paths: ["b"], message: "Two" }),
    ]);
    expect(second.parent).toBe(first.commit);
    expect(subagent.head).toBe(second.commit);
  });

  test("can go back to the last stored checkpoint after the first has died", async () => {
    const { lead } = await begin({ a: "1\n", ".gitignore": "cache\n" });
    const { commit } = await lead.step("echo 2 >a; echo 1 >cache");
    const before = readTree(lead.workspace);
    await lead.step("echo 3 >a; echo 1 >lost");
    await lead.run("echo 1 >new; git init -q sub; echo 1 >sub/f; rm .gitignore; touch /rbs/git/index.lock");
    await lead.sandbox.close();
    const checkout = await Checkout.attach(await lead.startSandbox(), commit);
    await checkout.reset();
    expect(readTree(lead.workspace)).toEqual(before);
    expect(await checkout.checkpoint({ paths: "all", message: "Step" })).toBeNull();
  });
});
