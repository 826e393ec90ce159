import { type AgentView, type EventType, hasQueuedEdits, LEAD, memberIdOf, needsWorker } from "@rbs/protocol";
import { prepared } from "../database/prepared.ts";
import { type AgentSignal, CHANNELS, type LogSignal } from "../workers/signals.ts";
import { writeGrouping } from "./budget-groups.ts";
import { writeFiling } from "./filing.ts";
import { queueLinkedSync } from "./linked-job.ts";
import { needsPublishing, queuePublish } from "./publish-job.ts";
import { bodyOf, columnText } from "./rows.ts";
import type { SessionTx } from "./session-tx.ts";

/** Events that lists, inboxes and the world outside care about. */
export const NEWS_EVENTS: readonly EventType[] = [
  "session.created",
  "session.forked",
  "session.status",
  "approval.requested",
  "approval.answered",
  "result.committed",
  "review.decided",
  "review.assigned",
  "session.renamed",
  "session.archived",
];

/** Writes a transaction's events, and the rows that are folds of them. */
export async function writeSession(tx: SessionTx, appendId: string): Promise<void> {
  for (const { commit, pack, seq } of tx.packs)
    await tx.sql.query(
      prepared("INSERT INTO packs (session_id, seq, commit, pack) VALUES ($1, $2, $3, $4)"),
      [tx.id, seq, commit, pack],
    );
  for (const { id, mediaType, bytes } of tx.images)
    await tx.sql.query(
      "INSERT INTO images (session_id, id, media_type, bytes) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
      [tx.id, id, mediaType, bytes],
    );
  if (tx.events.length === 0) return;
  await writeMailboxes(tx);
  await writeUsage(tx);
  await writeGrouping(tx);
  await writeFiling(tx);
  await writeBoardAndApprovals(tx);
  if (needsPublishing(tx)) await queuePublish(tx.sql, tx.id, tx.repositoryId);
  await queueLinkedSync(tx);
  await writeLog(tx, appendId);
}

function changed<View>(before: View[], after: View[]): View[] {
  const untouched = new Set(before);
  return after.filter((view) => !untouched.has(view));
}

const INSERT_EVENTS = `INSERT INTO events (session_id, append_id, silent, seq, type, agent_id, member_id, at, body)
  SELECT $1, $2, (SELECT reserved_for IS NOT NULL FROM sessions WHERE id = $1), *
  FROM unnest($3::int[], $4::text[], $5::text[], $6::text[], $7::timestamptz[], $8::text[])`;

/** Encoding this much for Postgres holds the thread for a few milliseconds. A fork writes a hundred times as much. */
const BATCH_CHARS = 1_000_000;

/** The parameters of `INSERT_EVENTS`. */
function* eventBatches(tx: SessionTx, appendId: string): Generator<unknown[]> {
  for (let start = 0; start < tx.events.length; ) {
    const bodies: string[] = [];
    for (
      let chars = 0, next = tx.events[start];
      next && chars < BATCH_CHARS;
      next = tx.events[start + bodies.length]
    ) {
      const body = bodyOf(next);
      bodies.push(body);
      chars += body.length;
    }
    const events = tx.events.slice(start, start + bodies.length);
    start += bodies.length;
    yield [
      tx.id,
      appendId,
      events.map(({ seq }) => seq),
      events.map(({ type }) => type),
      events.map(({ agentId }) => agentId),
      events.map(({ agentId }) => memberIdOf(agentId ?? LEAD)),
      events.map(({ at }) => at),
      bodies,
    ];
  }
}

/** One statement unless the events are very many, since every step runs it. */
async function writeLog(tx: SessionTx, appendId: string): Promise<void> {
  const { events, team } = tx;
  const { session } = team;
  const agents = changed(tx.before.agents, team.agents);
  const logSignal: LogSignal = {
    sessionId: tx.id,
    seq: tx.nextSeq - 1,
    news: events.some(({ type }) => NEWS_EVENTS.includes(type)),
  };
  let lastBatch: unknown[] = [];
  for (const batch of eventBatches(tx, appendId)) {
    if (lastBatch.length > 0) await tx.sql.query(INSERT_EVENTS, lastBatch);
    lastBatch = batch;
  }
  await tx.sql.query(
    prepared(`WITH log AS (
       ${INSERT_EVENTS}
     ), team AS (
       INSERT INTO agents (session_id, id, spawned_seq, role, view, ready_since)
       SELECT $1, id, seq, role, view, CASE WHEN ready THEN now() END
       FROM unnest($9::text[], $10::int[], $11::text[], $12::text[], $13::bool[]) AS a (id, seq, role, view, ready)
       ON CONFLICT (session_id, id) DO UPDATE SET view = excluded.view, ready_since =
         CASE WHEN excluded.ready_since IS NOT NULL THEN coalesce(agents.ready_since, now()) END
     )
     UPDATE sessions SET view = coalesce($14, view), status = $15, person_id = $16, skill = $17, review = $18,
       last_seq = $19, updated_at = now()
     WHERE id = $1
     RETURNING pg_notify('${CHANNELS.log}', $20),
       (SELECT count(pg_notify('${CHANNELS.agent}', signal)) FROM unnest($21::text[]) signal)`),
    [
      ...lastBatch,
      agents.map(({ id }) => id),
      agents.map(({ spawnedSeq }) => spawnedSeq),
      agents.map(({ role }) => columnText(role)),
      agents.map((agent) => JSON.stringify(agent)),
      agents.map(needsWorker),
      session === tx.before.session ? null : JSON.stringify(session),
      session.status,
      session.createdBy.id,
      columnText(session.skill),
      session.review,
      tx.nextSeq - 1,
      JSON.stringify(logSignal),
      agentSignals(tx, agents).map((signal) => JSON.stringify(signal)),
    ],
  );
}

function agentSignals(tx: SessionTx, agents: AgentView[]): AgentSignal[] {
  const stateBefore = new Map(tx.before.agents.map(({ id, state }) => [id, state]));
  const signalOf = ({ id, state }: AgentView): AgentSignal => ({
    sessionId: tx.id,
    agentId: id,
    state,
    seq: tx.nextSeq - 1,
  });
  const moved = agents.filter(
    ({ id, kind, state }) => (kind !== "subagent" || state === "stopped") && state !== stateBefore.get(id),
  );
  const edited = agents.filter(hasQueuedEdits).map((agent) => ({ ...signalOf(agent), hasEdits: true }));
  return [...moved.map(signalOf), ...edited];
}

async function writeMailboxes({ sql, id, events }: SessionTx): Promise<void> {
  const sent = events.filter(({ type }) => type === "message.sent");
  if (sent.length > 0)
    await sql.query(
      "INSERT INTO unread (session_id, agent_id, seq) SELECT $1, * FROM unnest($2::text[], $3::int[])",
      [id, sent.map(({ agentId }) => agentId), sent.map(({ seq }) => seq)],
    );
  for (const event of events) {
    if (event.type !== "model.request" || event.delivers.length === 0) continue;
    const { rowCount } = await sql.query(
      "DELETE FROM unread WHERE session_id = $1 AND agent_id = $2 AND seq = ANY($3)",
      [id, event.agentId, event.delivers],
    );
    if (rowCount !== event.delivers.length)
      throw new Error(`Messages ${event.delivers.join(", ")} to ${event.agentId} are not all unread.`);
  }
}

async function writeUsage({ sql, id, repositoryId, events }: SessionTx): Promise<void> {
  for (const event of events) {
    if (!("costUsd" in event) || event.copied) continue;
    const { input, output, cacheRead, cacheWrite } = event.usage;
    const step = [id, event.seq, repositoryId, event.agentId, columnText(event.model), event.at];
    await sql.query(
      prepared(`INSERT INTO step_usage (session_id, seq, repository_id, agent_id, model, at,
         input, output, cache_read, cache_write, usd, duration_ms)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`),
      [...step, input, output, cacheRead, cacheWrite, event.costUsd, Math.round(event.durationMs)],
    );
  }
}

async function writeBoardAndApprovals({ sql, id, before, team }: SessionTx): Promise<void> {
  for (const task of changed(before.tasks, team.tasks))
    await sql.query(
      `INSERT INTO tasks (session_id, id, position, view) VALUES ($1, $2, $3, $4)
       ON CONFLICT (session_id, id) DO UPDATE SET view = excluded.view`,
      [id, task.id, team.tasks.indexOf(task), JSON.stringify(task)],
    );
  for (const approval of changed(before.approvals, team.approvals))
    await sql.query(
      `INSERT INTO approvals (session_id, id, position, open, view) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (session_id, id) DO UPDATE SET open = excluded.open, view = excluded.view`,
      [id, approval.id, approval.seq, approval.answer === null, JSON.stringify(approval)],
    );
}
