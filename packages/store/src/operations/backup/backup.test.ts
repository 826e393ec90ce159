import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { PassThrough, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../database/connection.ts";
import { migrations } from "../../generated/migrations.ts";
import { createEmptyDatabase, createTestDatabase } from "../../testing/index.ts";
import { checkBackup } from "./archive.ts";
import { backUpDatabase } from "./back-up.ts";
import { restoreDatabase } from "./restore.ts";

const FACTS = { version: "1.2.3", secretKey: null, keyCheck: null };
const AWKWARD = "tab\t, line\n, return\r, \\N, \\., ünï 🚀";
const NOTES = {
  name: "9000_notes",
  sql: `CREATE TYPE "Mood" AS ENUM ('calm');
    CREATE TABLE notes (id serial PRIMARY KEY, parent int REFERENCES notes, mood "Mood", words text,
      size int GENERATED ALWAYS AS (length(words)) STORED);
    CREATE TABLE echoes (words text);
    CREATE FUNCTION echo() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN INSERT INTO echoes VALUES (NEW.words); RETURN NEW; END $$;
    CREATE TRIGGER echo AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION echo();
    INSERT INTO notes (words) VALUES ('seeded');`,
};

async function place(create = createTestDatabase) {
  const { url, close } = await create();
  const client = await connect(url);
  onTestFinished(() => client.end().then(close));
  return { url, home: tmpdir(), rows: async (sql, values) => (await client.query(sql, values)).rows };
}

async function filled() {
  const source = await place();
  await source.rows("INSERT INTO repositories VALUES ('r', $1, 'u', NULL, 'main', '{}')", [AWKWARD]);
  await source.rows("INSERT INTO start_trees (repository_id, commit, pack) VALUES ('r', 'c', $1)", [
    randomBytes(300_000),
  ]);
  return source;
}

async function backUp(source, release) {
  const sink = new PassThrough();
  return (await Promise.all([buffer(sink), backUpDatabase(source, sink, FACTS, release)]))[0];
}

function restore(target, bytes, options) {
  return restoreDatabase(target, Readable.from([bytes]), options);
}

async function everything({ rows }) {
  const all = {};
  for (const { tablename } of await rows(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1",
  ))
    all[tablename] = await rows(
      tablename === "rbs_migrations"
        ? "SELECT name FROM rbs_migrations ORDER BY 1"
        : `SELECT md5(t::text) FROM "${tablename}" t ORDER BY 1`,
    );
  const keys = await rows(
    "SELECT conname FROM pg_constraint WHERE connamespace = 'public'::regnamespace ORDER BY 1",
  );
  return { all, keys };
}

test("a backup holds every table, and restores rows, sequences and jobs into a database without tables", async () => {
  const [source, target] = [await filled(), await place(createEmptyDatabase)];
  await source.rows("SELECT graphile_worker.add_job('later', $1, job_key => 'k', max_attempts => 3)", [
    { text: AWKWARD },
  ]);
  const bytes = await backUp(source);
  const before = await everything(source);
  const { tables } = await checkBackup(Readable.from([bytes]));
  expect(["rbs_migrations", ...tables.map(({ name }) => name)].sort()).toEqual(
    Object.keys(before.all).sort(),
  );

  await restore(target, bytes);
  expect(await everything(target)).toEqual(before);
  expect(
    await target.rows(
      "INSERT INTO start_trees (repository_id, commit, pack) VALUES ('r', 'd', '') RETURNING position",
    ),
  ).toEqual([{ position: "2" }]);
  expect(await target.rows("SELECT payload, key, max_attempts FROM graphile_worker._private_jobs")).toEqual([
    { payload: { text: AWKWARD }, key: "k", max_attempts: 3 },
  ]);
});

test("a backup is one moment, whatever is written while it streams", async () => {
  const [source, target] = [await filled(), await place()];
  const before = await everything(source);
  const sink = new PassThrough({ highWaterMark: 1 });
  await source.rows("BEGIN; LOCK TABLE people");
  const done = Promise.all([buffer(sink), backUpDatabase(source, sink, FACTS)]);
  const waiting = () =>
    source.rows("SELECT FROM pg_locks WHERE NOT granted AND relation = 'people'::regclass");
  await expect.poll(waiting, { timeout: 60_000 }).toHaveLength(1);
  await source.rows("DELETE FROM repositories; COMMIT");
  await restore(target, (await done)[0]);
  expect(await everything(target)).toEqual(before);
});

test("a database with data is replaced only by force, and a table that is not ours stays", async () => {
  const [source, target] = [await filled(), await filled()];
  await target.rows("CREATE TABLE strangers AS SELECT 1 AS id");
  const [bytes, before] = [await backUp(source), await everything(target)];
  await expect(restore(target, bytes)).rejects.toThrow("not empty: repositories has rows");
  expect(await everything(target)).toEqual(before);
  await restore(target, bytes, { force: true });
  expect((await everything(target)).all).toEqual({
    ...(await everything(source)).all,
    strangers: before.all.strangers,
  });
});

test("an older backup is migrated with its rows in place, and a newer one is refused", async () => {
  const [source, target] = [await filled(), await place()];
  const next = [...migrations, { name: "9000_next", sql: "UPDATE repositories SET name = 'migrated'" }];
  const older = await backUp(source);
  await restore(target, older, { migrations: next });
  expect(await target.rows("SELECT name FROM repositories")).toEqual([{ name: "migrated" }]);
  await expect(restore(source, await backUp(target, next), { force: true })).rejects.toThrow(
    "newer release (1.2.3)",
  );
  await expect(restore(target, older, { force: true })).rejects.toThrow("Restore into a new database");
});

test("a later schema's types, triggers, generated columns and seeded rows survive a restore over themselves", async () => {
  const source = await filled();
  const release = [...migrations, NOTES];
  await restore(source, await backUp(source), { force: true, migrations: release });
  await source.rows("INSERT INTO notes (parent, mood, words) VALUES (1, 'calm', 'written')");
  const before = await everything(source);
  await restore(source, await backUp(source, release), { force: true, migrations: release });
  expect(await everything(source)).toEqual(before);
  await source.rows("INSERT INTO notes (words) VALUES ('afterwards')");
  expect(await source.rows("SELECT FROM echoes")).toHaveLength(3);
});

test("a damaged file is refused, and changes nothing even when it is found half-way", async () => {
  const [source, target] = [await filled(), await filled()];
  const [bytes, before] = [await backUp(source), await everything(target)];
  const flipped = (at) => Buffer.from(bytes).fill(bytes[at] ^ 0xff, at, at + 1);
  const GZIP_HEADER_BYTES = 10;
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: GZIP_HEADER_BYTES, max: bytes.length - 1 }), async (at) => {
      for (const damaged of [flipped(at), bytes.subarray(0, at)])
        await expect(checkBackup(Readable.from([damaged]))).rejects.toThrow("is damaged");
    }),
    { seed: 1, numRuns: 40 },
  );
  const wrong = [Buffer.alloc(0), Buffer.from("text"), gzipSync("another program's archive")];
  for (const damaged of [...wrong, bytes.subarray(0, -1000), flipped(bytes.length - 6)])
    await expect(restore(target, damaged, { force: true })).rejects.toThrow("is damaged");
  expect(await everything(target)).toEqual(before);
});

test("a database that a process uses is not restored into, even by force", async () => {
  const { database, url, close } = await createTestDatabase();
  onTestFinished(close);
  const bytes = await backUp(await filled());
  await database.pool.query("SELECT");
  await expect(restore({ url, home: tmpdir() }, bytes, { force: true })).rejects.toThrow("Stop every server");
});
