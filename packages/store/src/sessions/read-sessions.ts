import type { InboxItem, SessionDetail, SessionFilter, SessionSummary, SessionView } from "@rbs/protocol";
import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { columnText } from "./rows.ts";
import { TEAM_COLUMNS, type TeamRow, teamOf } from "./team-rows.ts";
import { noSuchSession } from "./with-session.ts";

interface SummaryRow {
  id: string;
  repository_id: string;
  repository_name: string;
  last_seq: number;
  created_at: Date;
  updated_at: Date;
}

const SUMMARY_COLUMNS =
  "s.id, s.repository_id, r.name AS repository_name, s.last_seq, s.created_at, s.updated_at";
const SESSIONS = "sessions s JOIN repositories r ON r.id = s.repository_id";

function summaryOf(row: SummaryRow, view: SessionView): SessionSummary {
  return {
    id: row.id,
    ...view,
    repositoryId: row.repository_id,
    repositoryName: row.repository_name,
    branch: view.result?.branch ?? null,
    lastSeq: row.last_seq,
    createdAt: row.created_at.toISOString(),
    updatedAt: row.updated_at.toISOString(),
  };
}

/** With `onlyAgents`, the team holds just those, and neither board nor approvals. */
export async function getSession(db: Database, id: string, onlyAgents?: string[]): Promise<SessionDetail> {
  const [row] = await rowsOf<SummaryRow & TeamRow>(
    db,
    `SELECT ${SUMMARY_COLUMNS}, ${TEAM_COLUMNS} FROM ${SESSIONS} WHERE s.id = $1`,
    [columnText(id), onlyAgents ?? null],
  );
  if (!row) throw noSuchSession(id);
  const team = teamOf(row);
  return { ...summaryOf(row, team.session), team };
}

export async function repositoryIdOfSession(db: Database, id: string): Promise<string | null> {
  const [row] = await rowsOf<{ repository_id: string }>(
    db,
    "SELECT repository_id FROM sessions WHERE id = $1",
    [columnText(id)],
  );
  return row?.repository_id ?? null;
}

/** Newest first. `visible` lists the repositories that the reader may see, or is null for all. */
export async function listSessions(
  db: Database,
  filter: Partial<SessionFilter>,
  visible: string[] | null,
): Promise<SessionSummary[]> {
  const { repositoryId, personId, role, skill, status, review, from, to, before } = filter;
  const texts = [repositoryId, personId, role, skill, status, review, from, to, before];
  const rows = await rowsOf<SummaryRow & { view: string }>(
    db,
    `SELECT ${SUMMARY_COLUMNS}, s.view FROM ${SESSIONS}
     WHERE ($1::text IS NULL OR s.repository_id = $1)
       AND ($2::text IS NULL OR s.person_id = $2)
       AND ($3::text IS NULL OR EXISTS (SELECT FROM agents a WHERE a.session_id = s.id AND a.role = $3))
       AND ($4::text IS NULL OR s.skill = $4)
       AND ($5::text IS NULL OR s.status = $5)
       AND ($6::text IS NULL OR s.review = $6)
       AND ($7::date IS NULL OR s.created_at >= $7::date::timestamp AT TIME ZONE 'UTC')
       AND ($8::date IS NULL OR s.created_at < ($8::date + 1)::timestamp AT TIME ZONE 'UTC')
       AND ($9::text IS NULL OR (s.created_at, s.id) < (SELECT created_at, id FROM sessions WHERE id = $9))
       AND ($10::text[] IS NULL OR s.repository_id = ANY($10))
     ORDER BY s.created_at DESC, s.id DESC LIMIT $11`,
    [...texts.map((text) => columnText(text ?? null)), visible, filter.limit ?? 100],
  );
  return rows.map((row) => summaryOf(row, JSON.parse(row.view)));
}

/** The questions and approvals that wait for a person, oldest first. */
export async function listInbox(db: Database, visible: string[] | null): Promise<InboxItem[]> {
  const rows = await rowsOf<{ id: string; name: string; session: string; view: string }>(
    db,
    `SELECT s.id, r.name, s.view AS session, a.view FROM ${SESSIONS} JOIN approvals a ON a.session_id = s.id
     WHERE a.open AND ($1::text[] IS NULL OR s.repository_id = ANY($1))`,
    [visible],
  );
  const items: InboxItem[] = rows.map((row) => ({
    ...JSON.parse(row.view),
    sessionId: row.id,
    sessionTitle: JSON.parse(row.session).title,
    repositoryName: row.name,
  }));
  return items.sort((a, b) => a.at.localeCompare(b.at));
}
