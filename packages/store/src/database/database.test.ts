import { expect, onTestFinished, test } from "vitest";
import { readSchema } from "../../../../scripts/prisma-files.mjs";
import { migrations } from "../generated/migrations.ts";
import { createEmptyDatabase, createTestCluster, createTestDatabase } from "../testing/index.ts";
import { schemaDifference } from "../testing/schema-difference.ts";
import { connect } from "./connection.ts";
import { openDatabase } from "./index.ts";
import { migrate } from "./migrate.ts";

const home = "/nonexistent";

async function fresh(options) {
  const made = await createTestDatabase(options);
  onTestFinished(made.close);
  return made.database;
}

test("a migrated database matches the Prisma schema, and a stray column is noticed", async () => {
  const { url, pool } = await fresh();
  expect(await schemaDifference(url, readSchema())).toBe("");
  await pool.query("alter table rbs_migrations add column stray int");
  expect(await schemaDifference(url, readSchema())).toContain('DROP COLUMN "stray"');
});

test("processes that start together apply each migration once, and the queue's too", async () => {
  const { url, close } = await createEmptyDatabase();
  onTestFinished(close);
  const opened = await Promise.all([1, 2, 3].map(() => openDatabase({ url, home, poolSize: 1 })));
  const applied = await opened[0].prisma.appliedMigration.findMany({ orderBy: { name: "asc" } });
  expect(applied.map(({ name }) => name)).toEqual(migrations.map(({ name }) => name));
  expect((await opened[1].pool.query("select count(*) from graphile_worker.jobs")).rows).toEqual([
    { count: 0 },
  ]);
  await Promise.all(opened.map((database) => database.close()));
});

test("a failed migration is named and leaves nothing behind", async () => {
  const { url, pool } = await fresh();
  const client = await connect(url);
  const broken = { name: "9999_broken", sql: "create table half (a int); select 1/0" };
  await expect(migrate({ client, pool, migrations: [...migrations, broken] })).rejects.toThrow(
    /9999_broken failed.*division by zero/,
  );
  await client.end();
  expect((await pool.query("select to_regclass('half') as half")).rows).toEqual([{ half: null }]);
});

test("a database from a newer release is refused", async () => {
  const { url, prisma } = await fresh();
  await prisma.appliedMigration.create({ data: { name: "9999_future" } });
  await expect(openDatabase({ url, home })).rejects.toThrow(/newer release.*9999_future/);
});

test("a wrong address is explained without its password", async () => {
  await expect(openDatabase({ url: "mysql://x", home })).rejects.toThrow("must look like postgresql://");
  const url = "postgresql://me:hunter2@localhost/db?host=/nonexistent";
  const error = await openDatabase({ url, home }).catch((caught) => caught);
  expect(error.message).toMatch(/Cannot connect to Postgres.*nonexistent/);
  expect(error.message).not.toContain("hunter2");
});

test("a transaction commits whole or not at all", async () => {
  const { pool, transaction } = await fresh();
  await pool.query("create table numbers (n bigint)");
  await transaction((tx) => tx.query("insert into numbers values (5000000000)"));
  const thrown = transaction(async (tx) => {
    await tx.query("insert into numbers values (2)");
    throw new Error("no");
  });
  await expect(thrown).rejects.toThrow("no");
  const swallowed = transaction(async (tx) => {
    await tx.query("insert into numbers values (3)");
    await tx.query("select 1/0").catch(() => {});
  });
  await expect(swallowed).rejects.toThrow("rolled back");
  expect((await pool.query("select n from numbers")).rows).toEqual([{ n: 5_000_000_000 }]);
});

test("a transaction left idle is ended, and the pool goes on", async () => {
  const { pool, transaction } = await fresh({ idleInTransactionMs: 100, poolSize: 1 });
  await expect(transaction((tx) => new Promise((resolve) => tx.once("error", resolve)))).rejects.toThrow();
  expect((await pool.query("select 1 as one")).rows).toEqual([{ one: 1 }]);
});

test("an open database outlives a crash of Postgres, with its commits", async () => {
  const cluster = await createTestCluster();
  onTestFinished(cluster.close);
  const database = await openDatabase({ url: cluster.url, home });
  await database.pool.query("create table kept as select 7 as n");
  const held = await database.pool.connect();
  await cluster.restart("crash");
  await expect(held.query("select")).rejects.toThrow();
  held.release();
  expect((await database.pool.query("select n from kept")).rows).toEqual([{ n: 7 }]);
  await database.close();
});
