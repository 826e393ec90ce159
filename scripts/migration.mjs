// Writes the SQL that takes a fully migrated database to the Prisma schema. Run through tsx.
import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { schemaDifference } from "../packages/store/src/testing/schema-difference.ts";
import { createTestDatabase } from "../packages/store/src/testing/test-database.ts";
import { migrationsFolder, readMigrations, readSchema } from "./prisma-files.mjs";
import { fail, root, run, say } from "./project.mjs";

const name = process.argv[2] ?? "";
if (!/^[a-z][a-z0-9_]*$/.test(name))
  fail("Usage: npm run migration -- NAME, where NAME has lower-case letters, digits and underscores.");

const { url, close } = await createTestDatabase();
const sql = await schemaDifference(url, readSchema()).finally(close);
if (sql) {
  const last = Number.parseInt(readMigrations().at(-1)?.name ?? "0", 10);
  const folder = join(migrationsFolder, `${String(last + 1).padStart(4, "0")}_${name}`);
  mkdirSync(folder);
  writeFileSync(join(folder, "migration.sql"), `${sql.trimEnd()}\n`);
  run(process.execPath, ["scripts/generate.mjs"]);
  say(`Wrote ${relative(root, folder)}/migration.sql. Read it before you commit it.`);
} else {
  say("The migrations already match the schema. Nothing was written.");
}
