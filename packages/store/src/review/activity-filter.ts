import type { SearchQuery } from "@rbs/protocol";
import { columnText } from "../sessions/rows.ts";

export type ActivityFilter = Omit<SearchQuery, "q" | "before">;

/** The role of `agents a`. The lead's own column names its prompt. */
export const ROLE = "CASE WHEN a.id = 'lead' THEN 'lead' ELSE a.role END";

/** For a row with an `at`. Takes `$1` and `$2` of `filterValues`. */
export const IN_PERIOD = `($1::date IS NULL OR at >= $1::date::timestamp AT TIME ZONE 'UTC')
  AND ($2::date IS NULL OR at < ($2::date + 1)::timestamp AT TIME ZONE 'UTC')`;

/** For `sessions s` and a row `e` with an `agent_id`. Takes `$3` to `$8`. */
export const IS_WANTED = `($3::text[] IS NULL OR s.repository_id = ANY($3))
  AND ($4::text IS NULL OR s.repository_id = $4) AND ($5::text IS NULL OR s.person_id = $5)
  AND ($6::text IS NULL OR s.skill = $6) AND ($7::text IS NULL OR s.status = $7)
  AND ($8::text IS NULL OR EXISTS (
    SELECT FROM agents a WHERE a.session_id = s.id AND a.id = e.agent_id AND ${ROLE} = $8))`;

/** Who started `sessions s`. Postgres's JSON functions refuse the escapes of NUL and of half a character. */
export const STARTER_NAME = String.raw`regexp_replace(s.view, '\\u(0000|d[89a-f]\w\w)', '\\u0020', 'g')::json #>> '{createdBy,name}'`;

/** `visible` lists the repositories that the reader may see, or is null for all. */
export function filterValues(filter: ActivityFilter, visible: string[] | null): unknown[] {
  const { from, to, repositoryId, personId, skill, status, role } = filter;
  const texts = [repositoryId, personId, skill, status, role].map((text) => columnText(text ?? null));
  return [from ?? null, to ?? null, visible, ...texts];
}
