import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { applyPatch, SessionRepository } from "../index.ts";
import { commitAll, git, readTree, TestSession, writeFiles } from "../testing/index.ts";

const TEN_LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n";
const MEMORY = ".rbs/memory/general.md";
const date = new Date("2025-01-02T03:04:05Z");

async function begin(files = {}, prepare?) {
  const session = await TestSession.create({ a: TEN_LINES, [MEMORY]: "base\n", ...files }, prepare);
  onTestFinished(() => session.close());
  const { repository } = session;
  const read = async (commit, path) => (await repository.readFile(commit, path))?.toString();
  return { session, repository, read, lead: await session.clone() };
}

async function beginTeam(files = {}) {
  const parts = await begin(files);
  const mate = await parts.session.clone();
  const merge = async () => {
    const result = await parts.repository.merge({
      ours: parts.lead.checkout.head,
      theirs: mate.checkout.head,
      message: "Merge api",
      keepOurs: [".rbs/memory"],
      labels: { ours: "lead", theirs: "api" },
    });
    if (result.kind !== "unchanged") await parts.session.store(result);
    return result;
  };
  return { ...parts, mate, merge };
}

describe("rebuilding from packs", () => {
  test("takes files that return to an earlier content, large packs, and several builders at once", async () => {
    const { session, lead } = await begin();
    for (const count of [900, 901, 900, 901]) await lead.step(`seq ${count} >a`);
    await lead.step("for n in $(seq 300); do echo $n >f$n; done");
    await lead.step("seq 902 >a");
    const builders = await Promise.all(
      [1, 2, 3].map(() => SessionRepository.open(join(session.root, "shared"))),
    );
    await Promise.all(builders.map((builder) => builder.addPacks(session.stored)));
    git(builders[0].folder, "rev-list", "--objects", "--quiet", lead.checkout.head);
    expect((await builders[0].readFile(lead.checkout.head, "a")).toString()).toBe(readTree(lead.workspace).a);
  });

  test("refuses a damaged pack, a wrong one and one whose base is absent", async () => {
    const { session, lead } = await begin({ a: TEN_LINES.repeat(100) });
    const { commit, pack } = await lead.step("echo 11 >>a");
    const fresh = await SessionRepository.open(join(session.root, "fresh"));
    await expect(fresh.addPacks([{ commit, pack: pack.subarray(0, -1) }])).rejects.toThrow("damaged");
    await expect(fresh.addPacks([{ commit, pack }])).rejects.toThrow("unresolved");
    await expect(fresh.addPacks([{ commit, pack: session.stored[0].pack }])).rejects.toThrow("does not hold");
    expect(await fresh.has(commit)).toBe(false);
  });
});

describe("merging", () => {
  test("joins both sides, keeps our memory, and blame names each line's checkpoint", async () => {
    const { session, lead, mate, merge } = await beginTeam();
    expect(await merge()).toEqual({ kind: "unchanged" });
    const ours = await lead.step(`sed -i 1s/.*/lead/ a; echo lead >${MEMORY}`);
    const theirs = await mate.step(`sed -i 9,10s/.*/api/ a; echo api >${MEMORY}; echo x >.rbs/memory/new.md`);
    await mate.step("mv a b");
    const merged = await merge();
    expect(merged.kind).toBe("clean");
    await lead.checkout.moveTo(session.repository, merged.commit);
    expect(readTree(lead.workspace)).toEqual({
      b: "lead\n2\n3\n4\n5\n6\n7\n8\napi\napi\n",
      [MEMORY]: "lead\n",
    });
    const later = await lead.step("echo more >>b");

    const rebuilt = await session.rebuild();
    expect(await rebuilt.blame(later.commit, "b", [session.start])).toEqual([
      { start: 1, lines: 1, commit: ours.commit },
      { start: 9, lines: 2, commit: theirs.commit },
      { start: 11, lines: 1, commit: later.commit },
    ]);
    expect(await rebuilt.blame(later.commit, "b", [later.commit])).toEqual([]);
    expect(await rebuilt.blame(later.commit, "absent", [session.start])).toEqual([]);
  });

  test("hands a conflict to the teammate, and refuses it until the markers are gone", async () => {
    const { repository, read, lead, mate, merge } = await beginTeam({ doc: "<<<<<<< example\n" });
    await lead.step("sed -i 5s/.*/lead/ a");
    await mate.step("sed -i 5s/.*/api/ a; mv doc doc2; printf 'Heading\\n=======\\n' >title");
    const conflict = await merge();
    expect(conflict).toMatchObject({ kind: "conflict", files: ["a"] });
    await mate.checkout.moveTo(repository, conflict.commit);
    expect(readTree(mate.workspace).a).toContain("<<<<<<< lead\nlead\n=======\napi\n>>>>>>> api\n");
    expect(await merge()).toMatchObject({ kind: "conflict", files: ["a"] });

    await mate.step("sed -i '/^[<=>]/d' a");
    const merged = await merge();
    expect(merged.kind).toBe("clean");
    expect(await read(merged.commit, "a")).toContain("4\nlead\napi\n6\n");
  });

  test("overlaps are the lines that both changed differently", async () => {
    const { repository, lead, mate } = await beginTeam({ apart: TEN_LINES, gone: "1\n", same: "1\n" });
    await lead.step(
      "sed -i -e '1i top' -e 5,6s/.*/lead/ a; sed -i 1d apart; rm gone; echo 2 >same; echo l >new",
    );
    await mate.step(
      "sed -i -e 6s/.*/api/ -e 10d a; sed -i 3d apart; echo 2 >gone; echo 2 >same; echo m >new",
    );
    expect(await repository.overlappingLines(lead.checkout.head, mate.checkout.head)).toEqual([
      { path: "a", a: [{ start: 6, end: 7 }], b: [{ start: 6, end: 6 }] },
      { path: "gone", a: [], b: [] },
      { path: "new", a: [{ start: 1, end: 1 }], b: [{ start: 1, end: 1 }] },
    ]);
  });

  test.each([true, false])("a moved base merges in, twice (shared folders: %s)", async (sharesFolders) => {
    const { session, repository } = await begin();
    const lead = await session.clone({ sharesFolders });
    await lead.step("sed -i 1s/.*/lead/ a");
    const update = async (chainBase, files) => {
      const newBase = commitAll(session.origin, files, "Moved");
      await session.mirror.fetch();
      const result = await repository.updateFromBase({
        head: lead.checkout.head,
        chainBase,
        newBase,
        message: "Update",
      });
      await session.store(result);
      await lead.checkout.moveTo(repository, result.commit, { base: newBase });
      return result;
    };
    const first = await update(session.start, { a: `${TEN_LINES}11\n` });
    expect(first.kind).toBe("clean");
    expect(await lead.run("git log --format=%s; git diff --numstat")).toBe("Moved\nFirst commit\n1\t1\ta");
    const rebuilt = await session.rebuild();
    expect(await rebuilt.diff(first.chainBase, first.commit)).toMatchObject([{ additions: 1, deletions: 1 }]);
    const second = await update(first.chainBase, { a: `base${TEN_LINES}12\n` });
    expect(second).toMatchObject({ kind: "conflict", files: ["a"] });
    expect(readTree(lead.workspace).a).toMatch(
      /^<<<<<<< session\nlead\n=======\nbase1\n>>>>>>> base\n[\d\n]+12\n$/,
    );
  });
});

describe("a result commit", () => {
  test("sits on the real base, keeps its memory, is repeatable and reaches the branch", async () => {
    const { session, repository, lead } = await begin();
    const request = {
      parents: [session.base],
      keepFromBase: { base: session.base, paths: [".rbs/memory"] },
      message: "Add b\n\n---\nWhy\n\nRbs-Agent: forged",
      trailers: [["Rbs-Agent", "api\nSigned-off-by: Someone"]],
      coAuthors: [{ name: "Ada <x>\n", email: "ada@example.com>" }],
      date,
    };
    const memoryOnly = await lead.step(`echo changed >${MEMORY}`);
    expect(await repository.resultCommit({ ...request, checkpoint: memoryOnly.commit })).toBeNull();
    const { commit: checkpoint } = await lead.step("echo 1 >b");
    const result = await repository.resultCommit({ ...request, checkpoint });
    expect((await repository.resultCommit({ ...request, checkpoint })).commit).toBe(result.commit);

    session.stored.push(result);
    expect(await (await session.rebuild()).has(result.commit)).toBe(true);

    const elsewhere = await SessionRepository.open(join(session.root, "elsewhere"), session.mirror);
    await elsewhere.addPacks([result]);
    expect(await elsewhere.push({ url: session.origin }, result.commit, "rbs/1")).toEqual({ status: "ok" });
    expect(git(session.origin, "diff", "--name-status", "main", "rbs/1")).toBe("A\tb");
    expect((await repository.log(result.commit))[0]).toMatchObject({
      parents: [session.base],
      date,
      subject: "Add b",
      trailers: [
        ["Rbs-Agent", "api Signed-off-by: Someone"],
        ["Co-authored-by", "Ada x <ada@example.com>"],
      ],
    });
  });

  test("stores line ends as git add would", async () => {
    const { session, repository, lead } = await begin({ "legacy.txt": "a\r\n" }, (origin) =>
      commitAll(origin, {
        ".gitattributes": "* text=auto\n*.bat eol=crlf\n*.raw -text\n",
        "sub/.gitattributes": "* -text\n",
      }),
    );
    const names = "legacy.txt new.txt run.bat keep.raw sub/keep";
    const { commit } = await lead.step(
      `for f in ${names}; do printf 'b\\r\\n' >>$f; done; printf '\\0\\r\\n' >bin`,
    );
    const result = await repository.resultCommit({
      checkpoint: commit,
      parents: [session.base],
      message: "M",
      date,
    });
    commitAll(session.origin, readTree(lead.workspace));
    expect(await repository.treeOf(result.commit)).toBe(git(session.origin, "rev-parse", "HEAD^{tree}"));
    expect(await repository.treeOf(result.commit)).not.toBe(await repository.treeOf(commit));
  });

  test("is signed with an SSH key, given by its path or pasted", async () => {
    const { session, repository, lead } = await begin();
    const { commit: checkpoint } = await lead.step("echo 1 >b");
    const key = join(session.root, "key");
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
    writeFileSync(`${key}.allowed`, `rbs@localhost ${readFileSync(`${key}.pub`)}`);
    const sign = (given) =>
      repository.resultCommit({
        checkpoint,
        parents: [session.base],
        message: "M",
        date,
        signing: { format: "ssh", key: given },
      });
    const { commit } = await sign(key);
    const allowed = `gpg.ssh.allowedSignersFile=${key}.allowed`;
    expect(git(repository.folder, "-c", allowed, "log", "-1", "--format=%G?", commit)).toBe("G");
    expect((await sign(readFileSync(key, "utf8").trim().replaceAll("\n", "\r\n"))).commit).toBe(commit);
    await expect(sign(`${key}.absent`)).rejects.toThrow("Could not sign");
  });

  test("is signed with a GPG key", async () => {
    const { session, repository, lead } = await begin();
    const { commit: checkpoint } = await lead.step("echo 1 >b");
    const home = join(session.root, "gpg");
    mkdirSync(home, { mode: 0o700 });
    vi.stubEnv("GNUPGHOME", home);
    try {
      const generate = ["--batch", "--passphrase", "", "--quick-gen-key", "rbs@example.com", "ed25519"];
      execFileSync("gpg", generate, { stdio: "ignore" });
      const signing = { format: "openpgp", key: "rbs@example.com" };
      const { commit } = await repository.resultCommit({
        checkpoint,
        parents: [session.base],
        message: "M",
        date,
        signing,
      });
      execFileSync("git", ["verify-commit", commit], { cwd: repository.folder, stdio: "ignore" });
    } finally {
      execFileSync("gpgconf", ["--homedir", home, "--kill", "gpg-agent"]);
      vi.unstubAllEnvs();
    }
  });
});

describe("a session's diff", () => {
  test("caps patches and leaves out paths", async () => {
    const { session, repository, lead } = await begin();
    const { commit } = await lead.step(`seq 1000 >big; echo 1 >small; echo changed >${MEMORY}`);
    expect(
      await repository.diff(session.start, commit, { exclude: [".rbs/memory"], maxFilePatchBytes: 300 }),
    ).toMatchObject([
      { path: "big", additions: 1000, truncated: true },
      { path: "small", truncated: false, patch: expect.stringMatching(/^diff --git a\/small.*\+1\n$/s) },
    ]);
  });

  test("is searched for secrets in added text, binary files and names, but not in what was there", async () => {
    const { session, repository, lead } = await begin({ old: "hunter2\n", moved: `${TEN_LINES}hunter2\n` });
    const { commit } = await lead.step(
      "echo x >>old; mv moved there; printf '\\0hunter2' >bin; printf 'BEGIN\\r\\nkey\\r\\n' >pem; touch z-hunter2",
    );
    expect(await repository.findAdded(session.start, commit, ["", "hunter2", "BEGIN\nkey"])).toEqual([
      { path: "bin", index: 1 },
      { path: "pem", index: 2 },
      { path: "z-hunter2", index: 1 },
    ]);
  });

  test("applies to a person's checkout whole or not at all, and leaves its index alone", async () => {
    const { session, repository, lead } = await begin({ gone: "1\n", "sub/f": "1\n" });
    const { commit } = await lead.step(
      "echo '11 ' >>a; rm gone; head -c 999 /dev/urandom >bin; chmod +x sub/f; ln -s a l",
    );
    const patch = await repository.patch(session.start, commit);
    writeFiles(session.origin, { gone: "edited\n" });
    const before = readTree(session.origin);
    await expect(applyPatch(session.origin, patch)).rejects.toThrow(/Nothing was changed.*gone/s);
    expect(readTree(session.origin)).toEqual(before);

    writeFiles(session.origin, { gone: "1\n" });
    await applyPatch(join(session.origin, "sub"), patch);
    expect(readTree(session.origin)).toEqual(readTree(lead.workspace));
    expect(git(session.origin, "diff", "--cached")).toBe("");
    await expect(applyPatch(session.origin, patch)).rejects.toThrow("already has");
  });

  test("applies to a checkout whose files have CRLF", async () => {
    const { session, repository, lead } = await begin({ ".gitattributes": "a eol=crlf\n" });
    writeFiles(session.origin, { a: TEN_LINES.replaceAll("\n", "\r\n") });
    const { commit } = await lead.step("echo 11 >>a");
    await applyPatch(session.origin, await repository.patch(session.start, commit));
    expect(readTree(session.origin).a).toBe(`${TEN_LINES}11\n`.replaceAll("\n", "\r\n"));
  });
});
