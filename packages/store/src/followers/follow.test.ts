import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../database/connection.ts";
import { openDatabase } from "../database/index.ts";
import { migrate } from "../database/migrate.ts";
import { migrations } from "../generated/migrations.ts";
import { withoutSilentEvents } from "../sessions/silent-events.ts";
import { createEmptyDatabase, createTestDatabase } from "../testing/index.ts";
import { followLogs, followSession, readSnapshot } from "./index.ts";

async function addLog(sql, id, lastSeq) {
  await sql.query(`
    INSERT INTO repositories (id, name, url, default_branch, settings) VALUES ('r', 'r', 'r', 'main', '{}') ON CONFLICT DO NOTHING;
    INSERT INTO sessions (id, repository_id, view, status, last_seq) VALUES ('${id}', 'r', '{}', 'done', ${lastSeq})
      ON CONFLICT (id) DO UPDATE SET last_seq = ${lastSeq};
    INSERT INTO events (session_id, append_id, seq, type, member_id, at, body)
    SELECT '${id}', gen_random_uuid(), seq, 'session.status', 'lead', now(), '{"type":"session.status"}'
    FROM generate_series(1, ${lastSeq}) seq ON CONFLICT DO NOTHING`);
}

async function open() {
  const { database, close } = await createTestDatabase();
  onTestFinished(close);
  return database;
}

function recorder(name, more = {}) {
  const stored = [];
  const read = (events, { sessionId }) => ({
    store: async () => void stored.push(...events.map(({ seq }) => `${sessionId}${seq}`)),
  });
  return { name, types: ["session.status"], everyMs: 1, read, stored, ...more };
}

test.each([false, true])("racing processes store each event once (take over: %s)", async (takeOver) => {
  const db = await open();
  await addLog(db.pool, "a", 1200);
  const follower = recorder("test");
  await Promise.all([1, 2, 3].map(() => followLogs(db, follower, { takeOver })));
  expect(follower.stored).toEqual(Array.from({ length: 1200 }, (_, index) => `a${index + 1}`));
});

test("one round reads a long log to its end, although sessions that have just advanced are left alone", async () => {
  const db = await open();
  await addLog(db.pool, "a", 1200);
  const follower = recorder("test");
  expect(await followLogs(db, follower, { pauseMs: 60_000 })).toBe(true);
  expect(follower.stored).toHaveLength(1200);
});

test("events of other types move a cursor without a reading, and hide no event of the follower's own", async () => {
  const db = await open();
  const follower = recorder("test");
  for (const id of ["a", "b"]) await addLog(db.pool, id, 1);
  await followLogs(db, follower);
  for (const id of ["a", "b"]) await addLog(db.pool, id, 4);
  await db.pool.query("UPDATE events SET type = 'notice' WHERE seq > 1 AND (session_id, seq) <> ('b', 3)");
  await followLogs(db, follower);
  expect(follower.stored.sort()).toEqual(["a1", "b1", "b3"]);
  expect((await db.pool.query("SELECT seq FROM log_cursors")).rows).toEqual([{ seq: 4 }, { seq: 4 }]);
});

test("a session that fails holds up no other, and is read again after a wait", async () => {
  const db = await open();
  await addLog(db.pool, "a", 1);
  await addLog(db.pool, "b", 1);
  const follower = recorder("test");
  const failed = [];
  const read = (events, cursor) =>
    cursor.sessionId === "b" ? Promise.reject(new Error("Down.")) : follower.read(events, cursor);
  await followLogs(db, { ...follower, read }, { onError: (_, id) => failed.push(id) });
  expect([follower.stored, failed]).toEqual([["a1"], ["b"]]);
  await expect
    .poll(() => followLogs(db, follower).then(() => follower.stored), { timeout: 20_000 })
    .toEqual(["a1", "b1"]);
});

test("an immediate follower goes on to an event whose signal found its cursor claimed", async () => {
  const db = await open();
  await addLog(db.pool, "a", 1);
  const follower = recorder("test", { immediate: true });
  const read = async (events, cursor) => {
    await addLog(db.pool, "a", 2);
    await followSession(db, follower, "a");
    return follower.read(events, cursor);
  };
  await followSession(db, { ...follower, read }, "a");
  expect(follower.stored).toEqual(["a1", "a2"]);
});

test("a new follower reads every old log, unless it has an age limit", async () => {
  const db = await open();
  await addLog(db.pool, "old", 1);
  await db.pool.query("UPDATE sessions SET updated_at = now() - interval '1 day'");
  await addLog(db.pool, "new", 1);
  const followers = [recorder("all"), recorder("recent", { maxAgeMs: 3_600_000 })];
  for (const follower of followers) await followLogs(db, follower);
  expect(followers.map(({ stored }) => stored)).toEqual([["new1", "old1"], ["new1"]]);
});

test("an upgrade from 0.1.0 keeps each position but the index's, and announces only what was still queued", async () => {
  const { url, close } = await createEmptyDatabase();
  onTestFinished(close);
  const client = await connect(url);
  const pool = new pg.Pool({ connectionString: url }).on("error", () => {}).on("connect", () => {});
  await migrate({ client, pool, migrations: migrations.slice(0, 8) });
  await addLog(client, "a", 6);
  await addLog(client, "b", 2);
  await client.query(`
    INSERT INTO log_cursors (reader, session_id, seq, state) VALUES ('traces', 'a', 4, 'open spans');
    INSERT INTO index_cursors VALUES ('a', 5), ('b', 2);
    INSERT INTO fold_snapshots (session_id, name, format, seq, state) VALUES ('a', 'overview', 3, 4, 'folded');
    SELECT graphile_worker.add_job(task, json_build_object('sessionId', 'a', 'seq', seq))
    FROM (VALUES ('news-operations', 2), ('news-github', 4), ('session-news', 5), ('notify-webhook', 1)) j (task, seq)`);
  await Promise.all([client.end(), pool.end()]);

  const db = await openDatabase({ url, home: "/nonexistent" });
  onTestFinished(() => db.close());
  const unread = async (name) => {
    const follower = recorder(name);
    await followLogs(db, follower);
    return follower.stored;
  };
  expect(await readSnapshot(db, { name: "traces" }, "a")).toEqual({ seq: 4, state: "open spans" });
  expect(await readSnapshot(db, { name: "overview", format: 3 }, "a")).toEqual({ seq: 4, state: "folded" });
  // The search index has another form, so it is built again from the start.
  expect((await unread("index")).sort()).toEqual(["a1", "a2", "a3", "a4", "a5", "a6", "b1", "b2"]);
  expect(await unread("github")).toEqual(["a4", "a5", "a6"]);
  const events = (await unread("notifications")).map((name) => ({ seq: Number(name.replace("a", "")) }));
  expect(events).toHaveLength(5);
  expect(await withoutSilentEvents(db, "a", events)).toEqual([{ seq: 2 }, { seq: 5 }]);
  const { rows } = await db.pool.query("SELECT task_identifier AS task FROM graphile_worker.jobs");
  expect(rows).toEqual([{ task: "notify-webhook" }]);
});
