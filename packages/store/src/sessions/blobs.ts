import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { columnText } from "./rows.ts";
import type { StoredImage, StoredPack } from "./session-tx.ts";

export interface NumberedPack extends StoredPack {
  position: number;
}

/** In the order that they were added, which is an order in which each one's bases are known. */
export function readPacks(db: Database, sessionId: string, afterPosition = 0): Promise<NumberedPack[]> {
  return rowsOf(
    db,
    "SELECT position, commit, pack FROM packs WHERE session_id = $1 AND position > $2 ORDER BY position",
    [sessionId, afterPosition],
  );
}

export async function readImage(db: Database, sessionId: string, id: string): Promise<StoredImage | null> {
  const [image] = await rowsOf<StoredImage>(
    db,
    `SELECT id, media_type AS "mediaType", bytes FROM images WHERE session_id = $1 AND id = $2`,
    [sessionId, columnText(id)],
  );
  return image ?? null;
}
