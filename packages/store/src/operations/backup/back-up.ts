import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { Refusal } from "@rbs/protocol";
import type pg from "pg";
import type { Migration } from "../../database/migrate.ts";
import { migrations as allMigrations } from "../../generated/migrations.ts";
import { type BackupHeader, frame, MAGIC, section } from "./archive.ts";
import {
  appliedMigrations,
  type DatabasePlace,
  MIGRATION_LOCK,
  ownTables,
  unknownMigrations,
  withColumns,
  withConnection,
} from "./catalog.ts";

/** The queue's tables change between its versions, so its jobs are kept as the arguments that add them. */
const PENDING_JOBS = `(SELECT j.task_identifier, p.payload, j.queue_name, j.run_at, j.max_attempts, j.key, j.priority
  FROM graphile_worker.jobs j JOIN graphile_worker._private_jobs p USING (id)
  WHERE j.attempts < j.max_attempts OR j.locked_at IS NOT NULL ORDER BY id)`;

/** Streams one snapshot of every table to `sink`, while the installation goes on working. */
export function backUpDatabase(
  place: DatabasePlace,
  sink: Writable,
  facts: Pick<BackupHeader, "version" | "secretKey" | "keyCheck">,
  migrations: readonly Migration[] = allMigrations,
): Promise<void> {
  return withConnection(place, async (client) => {
    await client.query(`SELECT pg_advisory_lock_shared(${MIGRATION_LOCK})`);
    await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    const header = { createdAt: new Date().toISOString(), ...facts, ...(await describe(client, migrations)) };
    await pipeline(contents(client, header), createGzip({ level: 3 }), sink);
  });
}

async function describe(
  client: pg.Client,
  migrations: readonly Migration[],
): Promise<Pick<BackupHeader, "migrations" | "tables" | "sequences">> {
  const applied = await appliedMigrations(client);
  if (!applied)
    throw new Refusal(
      "not_found",
      "RBS Teams has never run on this database. Check DATABASE_URL and RBS_HOME.",
    );
  if (unknownMigrations(applied, migrations).length > 0)
    throw new Refusal("conflict", "This database comes from a newer release. Back it up with that release.");
  const tables = await ownTables(client, migrations);
  // A sequence is outside the snapshot. It is read afterwards, so it is at least as far as every row.
  const sequences = await client.query(
    `SELECT c.relname AS name, pg_sequence_last_value(c.oid)::text AS value
     FROM pg_class c JOIN pg_depend d ON d.objid = c.oid JOIN pg_class owner ON owner.oid = d.refobjid
     WHERE c.relkind = 'S' AND pg_table_is_visible(owner.oid) AND owner.relname = ANY($1)`,
    [tables.map(({ name }) => name)],
  );
  return { migrations: applied, tables, sequences: sequences.rows.filter(({ value }) => value !== null) };
}

async function* contents(client: pg.Client, header: BackupHeader): AsyncGenerator<Buffer> {
  const { to } = (await import("pg-copy-streams")).default;
  yield MAGIC;
  yield frame(Buffer.from(JSON.stringify(header)));
  for (const source of [...header.tables.map(withColumns), PENDING_JOBS])
    yield* section(client.query(to(`COPY ${source} TO STDOUT`)));
}
