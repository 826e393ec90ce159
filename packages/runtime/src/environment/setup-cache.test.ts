import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { overwrite } from "./scrub.ts";
import { ARCHIVE_NAME, SetupCache } from "./setup-cache.ts";
import { inputTest } from "./setup-inputs.ts";

function cacheOf(maxBytes) {
  const folder = mkdtempSync(join(tmpdir(), "rbs-cache-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const cache = new SetupCache(join(folder, "cache"), maxBytes);
  const add = (key, bytes, hoursAgo = 0) => {
    const staging = mkdtempSync(join(folder, "new-"));
    const then = new Date(Date.now() - hoursAgo * 3600_000);
    writeFileSync(join(staging, ARCHIVE_NAME), Buffer.alloc(bytes));
    for (const path of [join(staging, ARCHIVE_NAME), staging]) utimesSync(path, then, then);
    return cache.add(key, staging);
  };
  return { cache, add };
}

test("a full cache drops the least recently used entry, and takes none above half its size", async () => {
  const { cache, add } = cacheOf(100);
  await add("used", 40, 3);
  await add("unused", 40, 2);
  await cache.find(["used"]);
  await add("new", 40);

  expect(await add("huge", 51)).toBe(false);
  expect(readdirSync(cache.root).sort()).toEqual(["new", "used"]);
});

test("an entry lasts a week", async () => {
  const { cache, add } = cacheOf(100);
  await add("old", 1, 7 * 24 + 1);
  await add("young", 1, 7 * 24 - 1);
  expect(await cache.find(["old", "young"])).toMatchObject({ folder: join(cache.root, "young") });
});

test("a stopped agent does not wait for another's set-up", async () => {
  const { cache } = cacheOf(100);
  const stop = new AbortController();
  void cache.afterFirst("key", new AbortController().signal, () => new Promise(() => {}));
  const waiting = cache.afterFirst("key", stop.signal, async () => "ran");
  stop.abort(new Error("Stopped"));
  await expect(waiting).rejects.toThrow("Stopped");
});

test("a set-up depends on lock files, manifests and the files that its command names", () => {
  const paths = [
    "apps/web/package.json",
    "requirements-dev.txt",
    "scripts/setup.sh",
    "Makefile",
    "src/index.js",
    "notes.txt",
  ];
  expect(paths.filter(inputTest("./scripts/setup.sh&&make deps"))).toEqual(paths.slice(0, 4));
});

test("overwriting leaves no secret, even where two overlap, and keeps the length", () => {
  const letters = (options) => fc.string({ unit: fc.constantFrom("a", "é"), ...options });
  const property = fc.property(
    letters({ maxLength: 30 }),
    fc.array(letters({ minLength: 3, maxLength: 5 })),
    (text, secrets) => {
      const content = Buffer.from(text);
      expect(overwrite(content, secrets)).toBe(secrets.some((secret) => text.includes(secret)));
      expect(secrets.filter((secret) => content.includes(secret))).toEqual([]);
      expect(content.length).toBe(Buffer.byteLength(text));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
