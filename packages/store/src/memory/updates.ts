import type { Database } from "../database/index.ts";
import { retrying, rowsOf } from "../retry.ts";
import type { StoredMemoryFile } from "./files.ts";
import { type MemoryRecord, selectMemoryRecords } from "./operations.ts";

/** How far a reader has read. */
export interface MemoryCursor {
  version: number;
  basis: number;
  position: number;
}

export interface MemoryUpdate<Operation> {
  version: number;
  basis: number;
  /** Those that changed after the cursor's basis. */
  files: StoredMemoryFile[];
  /** On the cursor's basis, the open operations after its position. On another, all that are open. */
  records: MemoryRecord<Operation>[];
}

const VERSIONS = "SELECT version, basis FROM memory_states WHERE repository_id = $1";

/** Null when nothing has changed, which takes one look-up by key however much is stored. */
export async function readMemoryUpdate<Operation>(
  db: Database,
  repositoryId: string,
  cursor: MemoryCursor,
): Promise<MemoryUpdate<Operation> | null> {
  const [latest] = await rowsOf<{ version: number }>(db, VERSIONS, [repositoryId]);
  if (!latest || latest.version === cursor.version) return null;
  return retrying(() =>
    db.transaction(async (sql) => {
      await sql.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      const [versions] = (await sql.query<{ version: number; basis: number }>(VERSIONS, [repositoryId])).rows;
      if (!versions) return null;
      const { rows: files } = await sql.query<StoredMemoryFile>(
        "SELECT file, blob, content, problem FROM memory_files WHERE repository_id = $1 AND basis > $2",
        [repositoryId, cursor.basis],
      );
      const records = await selectMemoryRecords<Operation>(sql, repositoryId, {
        states: ["pending", "proposed"],
        afterPosition: versions.basis === cursor.basis ? cursor.position : 0,
      });
      return { ...versions, files, records };
    }),
  );
}
