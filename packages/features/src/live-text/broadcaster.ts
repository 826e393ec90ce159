import type { Duplex } from "node:stream";
import type { AgentFeed, Outlet } from "./agent-feed.ts";
import { type Interest, type PlacedDelta, readLines, writeLine } from "./wire.ts";

const BATCH_MS = 30;
/** A web process that has left this much unread misses text, and its clients show the gap. */
const MAX_UNREAD_BYTES = 1024 * 1024;

interface Reader {
  stream: Duplex;
  sessionIds: Set<string>;
  batch: PlacedDelta[];
}

/** Sends a worker's live text to the web processes that watch it, on one timer. Unwatched text waits in its feed. */
export class Broadcaster implements Outlet {
  readonly #readers = new Set<Reader>();
  /** The feeds that are in the middle of a reply or call, by session. */
  readonly #unfinished = new Map<string, Set<AgentFeed>>();
  readonly #due = new Set<AgentFeed>();
  #timer: NodeJS.Timeout | undefined;

  serve(stream: Duplex): void {
    const reader: Reader = { stream, sessionIds: new Set(), batch: [] };
    this.#readers.add(reader);
    stream.once("close", () => this.#readers.delete(reader));
    readLines<Interest>(stream, ({ sessionId, watched }) => {
      if (watched) this.#watch(reader, sessionId);
      else reader.sessionIds.delete(sessionId);
    });
  }

  isWatched(sessionId: string): boolean {
    for (const { sessionIds } of this.#readers) if (sessionIds.has(sessionId)) return true;
    return false;
  }

  noteText(feed: AgentFeed): void {
    const { sessionId } = feed;
    this.#unfinished.set(sessionId, (this.#unfinished.get(sessionId) ?? new Set()).add(feed));
    if (!this.isWatched(sessionId)) return;
    this.#due.add(feed);
    this.#schedule();
  }

  noteEnd(feed: AgentFeed): void {
    const feeds = this.#unfinished.get(feed.sessionId);
    feeds?.delete(feed);
    if (feeds?.size === 0) this.#unfinished.delete(feed.sessionId);
  }

  send(placed: PlacedDelta): void {
    for (const { sessionIds, batch } of this.#readers) {
      if (!sessionIds.has(placed.delta.sessionId)) continue;
      batch.push(placed);
      this.#schedule();
    }
  }

  #watch(reader: Reader, sessionId: string): void {
    for (const feed of this.#unfinished.get(sessionId) ?? []) {
      feed.flush();
      reader.batch.push(...feed.recap());
    }
    reader.sessionIds.add(sessionId);
    if (reader.batch.length > 0) this.#schedule();
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => this.#writeBatches(), BATCH_MS).unref();
  }

  #writeBatches(): void {
    for (const feed of this.#due) feed.flush();
    this.#due.clear();
    this.#timer = undefined;
    for (const { stream, batch } of this.#readers) {
      if (batch.length > 0 && stream.writableLength < MAX_UNREAD_BYTES) writeLine(stream, batch);
      batch.length = 0;
    }
  }
}
