import { type EventQuery, type EventType, LEAD, type SessionEvent } from "@rbs/protocol";

export interface EventScope {
  /** That agent's events and its subagents'. */
  agentId?: string;
  types?: EventType[];
}

export interface WindowState {
  events: SessionEvent[];
  ready: boolean;
  loading: boolean;
  hasOlder: boolean;
  hasNewer: boolean;
  error: unknown;
}

export type ReadPage = (query: Partial<EventQuery>) => Promise<{ events: SessionEvent[]; more: boolean }>;

const PAGE_SIZE = 200;
const MAX_WHILE_FOLLOWING = 3000;

export function inScope({ agentId, types }: EventScope, event: SessionEvent): boolean {
  if (types && !types.includes(event.type)) return false;
  if (agentId === undefined) return true;
  const owner = event.agentId ?? LEAD;
  return owner === agentId || owner.startsWith(`${agentId}.`);
}

function joined(events: SessionEvent[], later: SessionEvent[]): SessionEvent[] {
  const last = events.at(-1)?.seq ?? 0;
  return [...events, ...later.filter(({ seq }) => seq > last)];
}

/** An unbroken stretch of a session's events. It grows by pages at both ends, and by live events at the last. */
export class EventWindow {
  state: WindowState = {
    events: [],
    ready: false,
    loading: false,
    hasOlder: false,
    hasNewer: false,
    error: null,
  };
  readonly #scope: EventScope;
  readonly #read: ReadPage;
  readonly #watchers = new Set<() => void>();
  /** Live events that came while a page was on its way, which that page may lack. */
  #held: SessionEvent[] = [];
  #lastLoad: (() => Promise<Partial<WindowState>>) | undefined;

  constructor(scope: EventScope, read: ReadPage) {
    this.#scope = scope;
    this.#read = (query) =>
      read({ ...query, agentId: scope.agentId, types: scope.types?.join(","), limit: PAGE_SIZE });
  }

  readonly watch = (watcher: () => void): (() => void) => {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  };

  /** Loads the pages on both sides of an event. */
  open(seq: number): Promise<void> {
    return this.#load(async () => {
      const [older, newer] = await Promise.all([this.#read({ before: seq + 1 }), this.#read({ after: seq })]);
      return {
        events: joined(older.events, newer.events),
        ready: true,
        hasOlder: older.more,
        hasNewer: newer.more,
      };
    });
  }

  async loadOlder(): Promise<void> {
    if (!this.state.hasOlder) return;
    await this.#load(async () => {
      const { events, more } = await this.#read({ before: this.state.events[0]?.seq });
      return { events: [...events, ...this.state.events], hasOlder: more };
    });
  }

  async loadNewer(): Promise<void> {
    if (!this.state.hasNewer) return;
    await this.#load(async () => {
      const { events, more } = await this.#read({ after: this.state.events.at(-1)?.seq });
      return { events: joined(this.state.events, events), hasNewer: more };
    });
  }

  async retry(): Promise<void> {
    if (this.#lastLoad && this.state.error) await this.#load(this.#lastLoad);
  }

  receive(live: SessionEvent[]): void {
    const events = live.filter((event) => inScope(this.#scope, event));
    if (events.length === 0) return;
    if (this.state.loading) this.#held.push(...events);
    else if (this.state.ready && !this.state.hasNewer)
      this.#set({ events: joined(this.state.events, events) });
  }

  /** Forgets old events, so that a page can follow a session for days. */
  trim(): void {
    const { events, loading } = this.state;
    if (!loading && events.length > MAX_WHILE_FOLLOWING)
      this.#set({ events: events.slice(-MAX_WHILE_FOLLOWING / 2), hasOlder: true });
  }

  async #load(load: () => Promise<Partial<WindowState>>): Promise<void> {
    if (this.state.loading) return;
    this.#lastLoad = load;
    this.#set({ loading: true, error: null });
    const change = await load().catch((error: unknown) => ({ error }));
    const held = this.#held;
    this.#held = [];
    this.#set({ ...change, loading: false });
    this.receive(held);
  }

  #set(change: Partial<WindowState>): void {
    this.state = { ...this.state, ...change };
    for (const watcher of this.#watchers) watcher();
  }
}
