import { setImmediate as nextTurn } from "node:timers/promises";
import type { SearchHit, SearchQuery, SearchResults, SessionView } from "@rbs/protocol";
import type { Database } from "../database/index.ts";
import { rowsOf } from "../retry.ts";
import { type EventRow, eventOf } from "../sessions/rows.ts";
import { filterValues, IN_PERIOD, isWanted } from "./activity-filter.ts";
import { PASSAGES_PER_ENTRY, passagesOf, SOURCES } from "./passages.ts";
import { mayMatchByIndex, mayMatchByScan } from "./search-keys.ts";
import { holdsAll, matchesIn, type Term, termsOf } from "./words.ts";

const PAGE_HITS = 30;
const RECENT_ENTRIES = 5000;
const MAX_LISTED_SESSIONS = 2000;
const MAX_CANDIDATES = 2000;
const MAX_READ = 500;
const READ_BYTES = 8_000_000;
/** A search shares its process with other requests. */
const LONGEST_BUSY_MS = 5;
/** A rare phrase of common words can have any number of candidates. After this long, a page ends short. */
const LONGEST_PAGE_MS = 5000;
const SNIPPET_LENGTH = 280;
const SNIPPET_LEAD = 60;

const IN_RANGE = `${IN_PERIOD}
  AND ($9::bigint IS NULL OR (at, id) < ((SELECT at FROM search_entries WHERE id = $9), $9))`;

interface CandidateRow extends EventRow {
  id: number;
  session_id: string;
  passage: number;
  view: string;
  repository_name: string;
}

/** Newest first, among the events that are indexed. An event that matches in several passages is listed once. */
export async function searchEvents(
  db: Database,
  query: SearchQuery,
  visible: string[] | null,
): Promise<Omit<SearchResults, "behind">> {
  const terms = termsOf(query.q);
  if (terms.length === 0) return { hits: [], next: null };
  const deadline = performance.now() + LONGEST_PAGE_MS;
  const hits = new Map<string, SearchHit>();
  let before = query.before;
  // Most candidates are hits, so the first round asks for little more than a page.
  for (let limit = PAGE_HITS + 10; ; limit = MAX_CANDIDATES) {
    const ids = await candidates(db, { ...query, before }, terms, visible, limit);
    for await (const row of readCandidates(db, ids)) {
      const key = `${row.session_id} ${row.seq}`;
      const hit = hitOf(row, terms);
      const isFull = hit && hits.size === PAGE_HITS && !hits.has(key);
      if (before && (isFull || performance.now() > deadline))
        return { hits: [...hits.values()], next: before };
      if (hit) hits.set(key, hit);
      before = row.id;
    }
    if (ids.length < limit) return { hits: [...hits.values()], next: null };
  }
}

/**
 * The newest entries that may hold the terms. A common word has enough of them among the recent entries, and a rare
 * one has few rows in the GIN index. Left to choose, the planner takes an unknown word for a common one, and reads
 * the whole table from its end.
 */
async function candidates(
  db: Database,
  query: SearchQuery,
  terms: Term[],
  visible: string[] | null,
  limit: number,
): Promise<number[]> {
  const find = async (source: string, ...more: unknown[]): Promise<number[]> => {
    const found = await rowsOf<{ id: number }>(
      db,
      `SELECT e.id FROM (${source}) e WHERE (SELECT ${isWanted("e.agent_id")} FROM sessions s WHERE s.id = e.session_id)
       ORDER BY e.at DESC, e.id DESC LIMIT ${limit}`,
      [...filterValues(query, visible), query.before ?? null, ...more],
    );
    return found.map(({ id }) => id);
  };
  const recent = await find(`SELECT * FROM (
      SELECT * FROM search_entries WHERE ${IN_RANGE} ORDER BY at DESC, id DESC LIMIT ${RECENT_ENTRIES}
    ) recent WHERE ${mayMatchByScan(terms)}`);
  if (recent.length === limit) return recent;
  return find(
    `WITH found AS MATERIALIZED (
       SELECT id, session_id, agent_id, at FROM search_entries
       WHERE ${mayMatchByIndex(terms)} AND ($10::text[] IS NULL OR session_id = ANY($10))
     ) SELECT * FROM found WHERE ${IN_RANGE} ORDER BY at DESC, id DESC`,
    await fewSessions(db, query, visible),
  );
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

/** Most candidates are hits, so the first read is a page's worth. Later ones grow, up to `READ_BYTES`. */
async function* readCandidates(db: Database, ids: number[]): AsyncGenerator<CandidateRow> {
  let restedAt = performance.now();
  for (let rest = ids, count = PAGE_HITS + 1; rest.length > 0; count = Math.min(count * 4, MAX_READ)) {
    const rows = await rowsOf<CandidateRow>(
      db,
      `SELECT c.id, session_id, seq, passage, c.at, body, s.view, r.name AS repository_name FROM (
         SELECT f.id, session_id, seq, passage, e.at, body,
           sum(octet_length(body)) OVER (ORDER BY f.at DESC, f.id DESC) - octet_length(body) AS bytes_before
         FROM search_entries f JOIN events e USING (session_id, seq) WHERE f.id = ANY($1)
       ) c JOIN sessions s ON s.id = session_id JOIN repositories r ON r.id = s.repository_id
       WHERE bytes_before < ${READ_BYTES} ORDER BY bytes_before`,
      [rest.slice(0, count)],
    );
    for (const row of rows) {
      yield row;
      if (performance.now() - restedAt < LONGEST_BUSY_MS) continue;
      await nextTurn();
      restedAt = performance.now();
    }
    // No row comes back where the sessions were deleted meanwhile.
    const last = rows.at(-1);
    rest = rest.slice(last ? rest.indexOf(last.id) + 1 : count);
  }
}

function hitOf(row: CandidateRow, terms: Term[]): SearchHit | undefined {
  const event = eventOf(row);
  const passage = passagesOf(event, row.session_id)
    .slice(row.passage, row.passage + PASSAGES_PER_ENTRY)
    .find((text) => holdsAll(text, terms));
  if (passage === undefined) return undefined;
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
    snippet: snippetOf(passage, terms),
  };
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
