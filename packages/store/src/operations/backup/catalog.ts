import { join } from "node:path";
import pg from "pg";
import { connect } from "../../database/connection.ts";
import { DatabaseSetupError, errorText } from "../../database/errors.ts";
import type { Migration } from "../../database/migrate.ts";
import { joinCluster } from "../../database/shared-cluster.ts";
import type { Table } from "./archive.ts";

export const MIGRATION_LOCK = "hashtext('rbs'), hashtext('migrate')";

export interface DatabasePlace {
  /** Without it, the private cluster under `home` is used. */
  url?: string;
  home: string;
  onProgress?: (message: string) => void;
}

/** Connects without migrating, so that the schema stays as it is found. */
export async function withConnection<Result>(
  { url: given, home, onProgress }: DatabasePlace,
  work: (client: pg.Client, url: string) => Promise<Result>,
): Promise<Result> {
  const { url, leave } = given
    ? { url: given, leave: undefined }
    : await joinCluster({ folder: join(home, "postgres"), onProgress });
  try {
    const client = await connect(url).catch((error: unknown) => {
      throw new DatabaseSetupError(`Cannot connect to Postgres: ${errorText(error)}. Check DATABASE_URL.`);
    });
    try {
      // COPY's text must mean the same on both servers, and a large table takes its time.
      await client.query(
        `SET timezone = 'UTC'; SET datestyle = ISO; SET intervalstyle = postgres; SET extra_float_digits = 3;
         SET bytea_output = hex; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0`,
      );
      return await work(client, url);
    } finally {
      await client.end();
    }
  } finally {
    await leave?.();
  }
}

/** Null for a database that RBS has never started on. */
export async function appliedMigrations(client: pg.Client): Promise<string[] | null> {
  const known = await client.query("SELECT FROM to_regclass('rbs_migrations') found WHERE found IS NOT NULL");
  if (known.rowCount === 0) return null;
  return (await client.query("SELECT name FROM rbs_migrations ORDER BY name")).rows.map(({ name }) => name);
}

export function unknownMigrations(names: string[], migrations: readonly Migration[]): string[] {
  return names.filter((name) => !migrations.some((migration) => migration.name === name));
}

const DEFINITION =
  /\b(?:create\s+(?:or\s+replace\s+|unlogged\s+)?(table|view|materialized\s+view|function|type|sequence)\s+(?:if\s+not\s+exists\s+)?|rename\s+to\s+)"?(\w+)/gi;

/** What these migrations create. All else in the database is somebody else's, and is left alone. */
export function definedObjects(migrations: readonly Migration[]): { kind: string; name: string }[] {
  return migrations
    .flatMap(({ sql }) => [...sql.replace(/^\s*--.*$/gm, "").matchAll(DEFINITION)])
    .map(([, kind = "table", name = ""]) => ({ kind: kind.toLowerCase(), name }));
}

export async function ownTables(client: pg.Client, migrations: readonly Migration[]): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT c.relname AS name, array_agg(a.attname::text ORDER BY a.attnum) AS columns
     FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
     WHERE c.relkind = 'r' AND pg_table_is_visible(c.oid) AND c.relname = ANY($1)
       AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
     GROUP BY 1 ORDER BY 1`,
    [definedObjects(migrations).map(({ name }) => name)],
  );
  return rows;
}

export function withColumns({ name, columns }: Table): string {
  return `${pg.escapeIdentifier(name)} (${columns.map(pg.escapeIdentifier).join(", ")})`;
}
