import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";

export async function saveWorkspaceSources(
  db: Database,
  hash: string,
  files: Record<string, string>,
): Promise<void> {
  await rowsOf(db, "INSERT INTO workspace_sources (hash, files) VALUES ($1, $2) ON CONFLICT DO NOTHING", [
    hash,
    JSON.stringify(files),
  ]);
}

export async function getWorkspaceSources(db: Database, hash: string): Promise<Record<string, string>> {
  const [row] = await rowsOf<{ files: string }>(db, "SELECT files FROM workspace_sources WHERE hash = $1", [
    hash,
  ]);
  if (!row) throw new Error(`The definitions ${hash} are missing from the database.`);
  return JSON.parse(row.files);
}
