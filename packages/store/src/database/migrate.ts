import { Logger, runMigrations } from "graphile-worker";
import type pg from "pg";
import { DatabaseSetupError, errorText } from "./errors.ts";

export interface Migration {
  name: string;
  sql: string;
}

interface MigrateOptions {
  /** Holds the lock until the caller ends it. */
  client: pg.Client;
  pool: pg.Pool;
  /** In the order to apply. */
  migrations: readonly Migration[];
  onProgress?: (message: string) => void;
}

export async function migrate({ client, pool, migrations, onProgress }: MigrateOptions): Promise<void> {
  await client.query("select pg_advisory_lock(hashtext('rbs'), hashtext('migrate'))");
  const pending = await pendingMigrations(client, migrations);
  if (pending.length > 0) onProgress?.("Migrating the database");
  // The queue's come first, so that ours may call its functions.
  await runMigrations({ pgPool: pool, logger: new Logger(() => () => {}) });
  for (const migration of pending) await apply(client, migration);
}

async function pendingMigrations(client: pg.Client, migrations: readonly Migration[]): Promise<Migration[]> {
  await client.query(
    `create table if not exists rbs_migrations (
       name text primary key, applied_at timestamptz(3) not null default current_timestamp)`,
  );
  const { rows } = await client.query<{ name: string }>("select name from rbs_migrations order by name");
  const applied = rows.map((row) => row.name);
  const unknown = applied.filter((name) => !migrations.some((migration) => migration.name === name));
  if (unknown.length > 0)
    throw new DatabaseSetupError(
      `This database comes from a newer release of RBS Teams: it has migrations that this one lacks (${unknown.join(", ")}). ` +
        "Nothing was changed. Upgrade RBS Teams, or restore a backup made by this release.",
    );
  return migrations.filter((migration) => !applied.includes(migration.name));
}

async function apply(client: pg.Client, { name, sql }: Migration): Promise<void> {
  try {
    await client.query("begin");
    await client.query(sql);
    await client.query("insert into rbs_migrations (name) values ($1)", [name]);
    await client.query("commit");
  } catch (error) {
    await client.query("rollback").catch(() => {});
    throw new DatabaseSetupError(`Migration ${name} failed and was rolled back: ${errorText(error)}`, {
      cause: error,
    });
  }
}
