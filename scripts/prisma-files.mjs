import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./project.mjs";

export const migrationsFolder = join(root, "prisma/migrations");

export function readSchema() {
  const folder = join(root, "prisma/schema");
  return readdirSync(folder)
    .filter((name) => name.endsWith(".prisma"))
    .sort()
    .map((path) => ({ path, content: readFileSync(join(folder, path), "utf8") }));
}

export function readMigrations() {
  const file = (name) => join(migrationsFolder, name, "migration.sql");
  return readdirSync(migrationsFolder)
    .filter((name) => existsSync(file(name)))
    .sort()
    .map((name) => ({ name, sql: readFileSync(file(name), "utf8").replace(/^\uFEFF/, "") }));
}
