import type { SearchHit, SearchQuery, SearchResults, SessionView } from "@rbs/protocol";
import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { type EventRow, eventOf } from "../sessions/rows.ts";
import { filterValues, IN_PERIOD, isWanted } from "./activity-filter.ts";
import { passagesOf, SOURCES } from "./passages.ts";
import { matchesIn, queryOf, type Term, termsOf } from "./words.ts";

const PAGE_HITS = 30;
const RECENT_PASSAGES = 10_000;
const MAX_LISTED_SESSIONS = 2000;
const SNIPPET_LENGTH = 280;
const SNIPPET_LEAD = 60;

const IN_RANGE = `${IN_PERIOD}
  AND ($10::bigint IS NULL OR (at, id) < ((SELECT at FROM search_entries WHERE id = $10), $10))`;

/*
 * A common word fills a page from the newest passages, and a rare one has few rows in the GIN index. Left to
 * choose, the planner takes an unknown word for a common one, and reads the whole table from its end.
 */
const AMONG_RECENT = `SELECT * FROM (
    SELECT * FROM search_entries WHERE ${IN_RANGE} ORDER BY at DESC, id DESC LIMIT ${RECENT_PASSAGES}
  ) recent WHERE words @@ $9::tsquery`;
const BY_INDEX = `WITH found AS MATERIALIZED (
    SELECT id, session_id, seq, passage, agent_id, at FROM search_entries
    WHERE words @@ $9::tsquery AND ($11::text[] IS NULL OR session_id = ANY($11))
  ) SELECT * FROM found WHERE ${IN_RANGE} ORDER BY at DESC, id DESC`;

interface HitRow extends EventRow {
  id: number;
  session_id: string;
  passage: number;
  view: string;
  repository_name: string;
}

/** Newest first, among the events that are indexed. */
export async function searchEvents(
  db: Database,
  query: SearchQuery,
  visible: string[] | null,
): Promise<Omit<SearchResults, "behind">> {
  const terms = termsOf(query.q);
  if (terms.length === 0) return { hits: [], next: null };
  const find = async (source: string, ...more: unknown[]): Promise<number[]> => {
    const found = await rowsOf<{ id: number }>(
      db,
      `SELECT e.id FROM (${source}) e WHERE (SELECT ${isWanted("e.agent_id")} FROM sessions s WHERE s.id = e.session_id)
       ORDER BY e.at DESC, e.id DESC LIMIT ${PAGE_HITS + 1}`,
      [...filterValues(query, visible), queryOf(terms), query.before ?? null, ...more],
    );
    return found.map(({ id }) => id);
  };
  const recent = await find(AMONG_RECENT);
  const ids =
    recent.length > PAGE_HITS ? recent : await find(BY_INDEX, await fewSessions(db, query, visible));
  const page = ids.slice(0, PAGE_HITS);
  return { hits: await hitsOf(db, page, terms), next: ids.length > PAGE_HITS ? (page.at(-1) ?? null) : null };
}

/** The sessions that the filters leave, if they are few. A common word is then looked up in those alone. */
async function fewSessions(
  db: Database,
  query: SearchQuery,
  visible: string[] | null,
): Promise<string[] | null> {
  const values = filterValues(query, visible).slice(0, 6);
  if (values.every((value) => value === null)) return null;
  const rows = await rowsOf<{ id: string }>(
    db,
    `SELECT id FROM sessions s WHERE ${isWanted("a.id")} LIMIT ${MAX_LISTED_SESSIONS + 1}`,
    values,
  );
  return rows.length > MAX_LISTED_SESSIONS ? null : rows.map(({ id }) => id);
}

/** An event that matches in several passages is listed once, with the first of them. */
async function hitsOf(db: Database, ids: number[], terms: Term[]): Promise<SearchHit[]> {
  if (ids.length === 0) return [];
  const rows = await rowsOf<HitRow>(
    db,
    `SELECT f.*, e.at, e.body, s.view, r.name AS repository_name FROM (
       SELECT session_id, seq, min(passage) AS passage, max(id) AS id FROM search_entries WHERE id = ANY($1)
       GROUP BY session_id, seq
     ) f JOIN events e USING (session_id, seq)
       JOIN sessions s ON s.id = f.session_id JOIN repositories r ON r.id = s.repository_id
     ORDER BY e.at DESC, f.id DESC`,
    [ids],
  );
  return rows.map((row) => {
    const event = eventOf(row);
    const { title, status }: SessionView = JSON.parse(row.view);
    return {
      sessionId: row.session_id,
      sessionTitle: title,
      repositoryName: row.repository_name,
      status,
      seq: event.seq,
      agentId: event.agentId,
      at: event.at,
      source: SOURCES[event.type] ?? event.type,
      snippet: snippetOf(passagesOf(event)[row.passage] ?? "", terms),
    };
  });
}

function snippetOf(passage: string, terms: Term[]): SearchHit["snippet"] {
  const text = passage.replace(/\s+/g, " ").trim();
  const matches = matchesIn(text, terms);
  const first = matches[0]?.start ?? 0;
  const space = text.indexOf(" ", first - SNIPPET_LEAD);
  const start = first <= SNIPPET_LEAD ? 0 : space !== -1 && space < first ? space + 1 : first - SNIPPET_LEAD;
  const end = Math.min(text.length, start + SNIPPET_LENGTH);
  const pieces = [{ text: start > 0 ? "…" : "", match: false }];
  let done = start;
  for (const match of matches.filter((each) => each.start < end)) {
    pieces.push({ text: text.slice(done, match.start), match: false });
    done = Math.min(match.end, end);
    pieces.push({ text: text.slice(match.start, done), match: true });
  }
  pieces.push({ text: text.slice(done, end) + (end < text.length ? "…" : ""), match: false });
  return pieces.filter((piece) => piece.text !== "");
}
