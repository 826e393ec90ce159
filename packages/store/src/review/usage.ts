import { UsageFigures, type UsageGroup, type UsageQuery, type UsageReport } from "@rbs/protocol";
import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { filterValues, IN_PERIOD, isWanted, ROLE, STARTER_NAME } from "./activity-filter.ts";

const DAY = "to_char(e.at AT TIME ZONE 'UTC', 'YYYY-MM-DD')";

/** `key` sees the sums `e` and `sessions s`; `label` sees `key`, and one of its sessions as `s`. */
const GROUPS: Record<UsageGroup, { key: string; label?: string }> = {
  day: { key: "e.day" },
  model: { key: "e.model" },
  role: { key: `(SELECT ${ROLE} FROM agents a WHERE a.session_id = s.id AND a.id = e.agent_id)` },
  repository: { key: "s.repository_id", label: "(SELECT name FROM repositories WHERE id = key)" },
  // Tokens and webhooks have a name but no id.
  person: { key: `coalesce(s.person_id, 'name:' || (${STARTER_NAME}))`, label: STARTER_NAME },
};

const SUMS = Object.keys(UsageFigures.omit({ sessions: true }).shape)
  .map((name) => `coalesce(sum("${name}"), 0)::float8 AS "${name}"`)
  .join(", ");

/** Days come in order, and anything else by falling cost. */
export async function usageReport(
  db: Database,
  query: UsageQuery,
  visible: string[] | null,
): Promise<Omit<UsageReport, "behind">> {
  const { key, label = "key" } = GROUPS[query.by];
  const [total, ...rows] = await rowsOf<UsageReport["rows"][number]>(
    db,
    `WITH sums AS (
       SELECT session_id, agent_id, model, ${DAY} AS day, count(*) AS steps, sum(usd) AS usd,
         count(*) - count(usd) AS "unpricedSteps", sum(input) AS input, sum(output) AS output,
         sum(cache_read) AS "cacheRead", sum(cache_write) AS "cacheWrite", sum(duration_ms) AS "modelMs",
         0 AS "toolMs", 0 AS "failedCalls", 0 AS "failedAgents"
       FROM step_usage e WHERE ${IN_PERIOD} GROUP BY 1, 2, 3, 4
       UNION ALL
       SELECT session_id, agent_id, model, ${DAY}, 0, 0, 0, 0, 0, 0, 0, 0,
         sum(tool_ms), sum(failed_call::int), sum(failed_agent::int)
       FROM work_usage e WHERE ${IN_PERIOD} GROUP BY 1, 2, 3, 4
     ), keyed AS MATERIALIZED (
       SELECT e.*, coalesce(${key}, '') AS key FROM sums e JOIN sessions s ON s.id = e.session_id WHERE ${isWanted("e.agent_id")}
     )
     SELECT key, (SELECT ${label} FROM sessions s WHERE s.id = max(keyed.session_id)) AS label,
       count(DISTINCT session_id) AS sessions, ${SUMS}
     FROM keyed GROUP BY ROLLUP (key)
     ORDER BY key IS NOT NULL, ${query.by === "day" ? "" : "usd DESC, steps DESC,"} key`,
    filterValues(query, visible),
  );
  return {
    total: UsageFigures.parse(total),
    rows: rows.map((row) => ({ ...row, label: row.label || "(none)" })),
  };
}
