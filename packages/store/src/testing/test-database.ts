import { createHash, randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type pg from "pg";
import { makePrivateFolder } from "../database/cluster-files.ts";
import { connect, type PoolOptions } from "../database/connection.ts";
import { attachDatabase, type Database, openDatabase } from "../database/database.ts";
import { joinCluster } from "../database/shared-cluster.ts";
import { migrations } from "../generated/migrations.ts";

const ABANDONED_AFTER_MS = 6 * 3600_000;

export interface TestDatabase {
  database: Database;
  /** Works as DATABASE_URL for a child process. */
  url: string;
  /** Closes `database` and drops it, also while others are connected. */
  close(): Promise<void>;
}

/** A new, migrated database on a cluster that all test processes of this user share. */
export async function createTestDatabase(options: PoolOptions = {}): Promise<TestDatabase> {
  const { url, close } = await createDatabase(provideTemplate);
  const database = attachDatabase(url, options);
  return { database, url, close: () => database.close().finally(close) };
}

/** The same with no tables, for tests of a first start, a migration or a restore. */
export function createEmptyDatabase(): Promise<Omit<TestDatabase, "database">> {
  return createDatabase(async () => "template0");
}

function withName(url: string, name: string): string {
  return url.replace("/postgres?", `/${name}?`);
}

async function administer(url: string, work: (admin: pg.Client) => Promise<unknown>): Promise<void> {
  const admin = await connect(url);
  await work(admin).finally(() => admin.end());
}

async function createDatabase(
  template: (admin: pg.Client, url: string) => Promise<string>,
): Promise<Omit<TestDatabase, "database">> {
  const folder = join(tmpdir(), `rbs-test-postgres-${process.getuid?.()}`);
  makePrivateFolder(folder);
  const cluster = await joinCluster({ folder, throwAway: true });
  const name = `test_${Date.now()}_${randomBytes(4).toString("hex")}`;
  try {
    await administer(cluster.url, async (admin) => {
      await admin.query(`create database ${name} template ${await template(admin, cluster.url)}`);
    });
  } catch (error) {
    await cluster.leave();
    throw error;
  }
  let closing: Promise<void> | undefined;
  const drop = (admin: pg.Client): Promise<unknown> => admin.query(`drop database ${name} with (force)`);
  return {
    url: withName(cluster.url, name),
    close: () => (closing ??= administer(cluster.url, drop).finally(cluster.leave)),
  };
}

async function provideTemplate(admin: pg.Client, url: string): Promise<string> {
  const name = `template_${createHash("sha256").update(JSON.stringify(migrations)).digest("hex").slice(0, 16)}`;
  await admin.query("select pg_advisory_lock(hashtext('rbs'), hashtext('template'))");
  const { rows } = await admin.query<{ datname: string }>("select datname from pg_database");
  for (const { datname } of rows) {
    const createdAt = Number(/^test_(\d+)_\w+$/.exec(datname)?.[1]);
    if (createdAt < Date.now() - ABANDONED_AFTER_MS)
      await admin.query(`drop database if exists ${datname} with (force)`);
  }
  if (!rows.some(({ datname }) => datname === name)) {
    await admin.query("drop database if exists draft with (force)");
    await admin.query("create database draft");
    await (await openDatabase({ url: withName(url, "draft"), home: tmpdir() })).close();
    await admin.query(`alter database draft rename to ${name}`);
  }
  await admin.query("select pg_advisory_unlock_all()");
  return name;
}
