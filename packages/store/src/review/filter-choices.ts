import type { FilterChoices } from "@rbs/protocol";
import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { ROLE, STARTER_NAME } from "./activity-filter.ts";

const MAX_CHOICES = 500;
const IS_VISIBLE = "($1::text[] IS NULL OR s.repository_id = ANY($1))";

/** Only what occurs in sessions that the reader may see. */
export async function filterChoices(db: Database, visible: string[] | null): Promise<FilterChoices> {
  const distinct = async (value: string, from: string): Promise<string[]> => {
    const rows = await rowsOf<{ value: string }>(
      db,
      `SELECT DISTINCT ${value} AS value FROM ${from} WHERE ${IS_VISIBLE} AND ${value} IS NOT NULL
       ORDER BY 1 LIMIT ${MAX_CHOICES}`,
      [visible],
    );
    return rows.map((row) => row.value);
  };
  const [people, roles, skills] = await Promise.all([
    rowsOf<FilterChoices["people"][number]>(
      db,
      `SELECT s.person_id AS id, ${STARTER_NAME} AS name FROM sessions s WHERE s.id IN (
         SELECT DISTINCT ON (person_id) id FROM sessions s WHERE ${IS_VISIBLE} AND person_id IS NOT NULL
         ORDER BY person_id, created_at DESC)
       ORDER BY name LIMIT ${MAX_CHOICES}`,
      [visible],
    ),
    distinct(ROLE, "agents a JOIN sessions s ON s.id = a.session_id"),
    distinct("s.skill", "sessions s"),
  ]);
  return { people, roles, skills };
}
