import { joinInSteps, runInSlices } from "@rbs/text";
import type { Database, Queryable } from "../database/index.ts";
import { prepared } from "../database/prepared.ts";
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
  const [latest] = await rowsOf<{ version: number }>(db, prepared(VERSIONS), [repositoryId]);
  if (!latest || latest.version === cursor.version) return null;
  return retrying(() =>
    db.transaction(async (sql) => {
      await sql.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      const [versions] = (await sql.query<{ version: number; basis: number }>(VERSIONS, [repositoryId])).rows;
      if (!versions) return null;
      const files = await readChangedFiles(sql, repositoryId, cursor.basis);
      const records = await selectMemoryRecords<Operation>(sql, repositoryId, {
        states: ["pending", "proposed", "trial"],
        afterPosition: versions.basis === cursor.basis ? cursor.position : 0,
      });
      return { ...versions, files, records };
    }),
  );
}

/** The driver decodes a value in one go, which for a whole large file would hold the thread. */
const PIECE_BYTES = 2 * 2 ** 20;

async function readChangedFiles(
  sql: Queryable,
  repositoryId: string,
  basis: number,
): Promise<StoredMemoryFile[]> {
  const { rows } = await sql.query<StoredMemoryFile>(
    `SELECT file, blob, substring(content FOR ${PIECE_BYTES}) AS content, problem FROM memory_files
     WHERE repository_id = $1 AND basis > $2`,
    [repositoryId, basis],
  );
  for (const row of rows) {
    if (row.content?.length !== PIECE_BYTES) continue;
    const pieces = [row.content];
    while (pieces.at(-1)?.length === PIECE_BYTES) {
      const next = await sql.query(
        `SELECT substring(content FROM $3::int FOR ${PIECE_BYTES}) AS piece FROM memory_files
         WHERE repository_id = $1 AND file = $2`,
        [repositoryId, row.file, pieces.length * PIECE_BYTES + 1],
      );
      pieces.push(next.rows[0].piece);
    }
    row.content = await runInSlices(joinInSteps(pieces));
  }
  return rows;
}
