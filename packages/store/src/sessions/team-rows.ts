import type { Team } from "@rbs/protocol";

/** For `sessions s`. `$2` is null for the whole team, or the ids of the only agents wanted. */
export const TEAM_COLUMNS = `s.view,
  (SELECT string_agg(view, ',' ORDER BY spawned_seq) FROM agents
    WHERE session_id = s.id AND ($2::text[] IS NULL OR id = ANY($2))) AS agents,
  (SELECT string_agg(view, ',' ORDER BY position) FROM tasks WHERE session_id = s.id AND $2::text[] IS NULL) AS tasks,
  (SELECT string_agg(view, ',' ORDER BY position) FROM approvals
    WHERE session_id = s.id AND $2::text[] IS NULL) AS approvals`;

export interface TeamRow {
  view: string;
  agents: string | null;
  tasks: string | null;
  approvals: string | null;
}

export function teamOf(row: TeamRow): Team {
  return {
    session: JSON.parse(row.view),
    agents: JSON.parse(`[${row.agents ?? ""}]`),
    tasks: JSON.parse(`[${row.tasks ?? ""}]`),
    approvals: JSON.parse(`[${row.approvals ?? ""}]`),
  };
}
