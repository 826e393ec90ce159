import { foldTeam, type NewEvent, type SessionEvent, type Team } from "@rbs/protocol";
import type { Queryable } from "../database/index.ts";

export interface StoredPack {
  commit: string;
  pack: Buffer;
}

export interface StoredImage {
  id: string;
  mediaType: string;
  bytes: Buffer;
}

/** A locked session. Appends fold into `team` at once, and reach the tables when the transaction ends. */
export class SessionTx {
  readonly events: SessionEvent[] = [];
  readonly packs: (StoredPack & { seq: number })[] = [];
  readonly images: StoredImage[] = [];
  team: Team;

  constructor(
    readonly sql: Queryable,
    readonly id: string,
    readonly repositoryId: string,
    readonly before: Team,
    private readonly firstSeq: number,
  ) {
    this.team = before;
  }

  get nextSeq(): number {
    return this.firstSeq + this.events.length;
  }

  /** `at` keeps the time of something that happened before its commit; `copied` marks a fork's events. */
  append(...events: (NewEvent & { at?: string; copied?: boolean })[]): void {
    for (const event of events) {
      const numbered = { ...event, seq: this.nextSeq, at: event.at ?? new Date().toISOString() };
      this.events.push(numbered);
      this.team = foldTeam(this.team, numbered);
    }
  }

  /** Add a pack before the event that names its commit. */
  addPack({ commit, pack }: StoredPack): void {
    this.packs.push({ commit, pack, seq: this.nextSeq - 1 });
  }

  addImage(image: StoredImage): void {
    this.images.push(image);
  }
}
