import { Conversation, imagesOf, type Masker, REPLAYED_EVENTS } from "@rbs/agent";
import type { EventBody, ImageRef, NewEvent, Team } from "@rbs/protocol";
import {
  type Database,
  eachEvent,
  type Lease,
  readImage,
  type SessionTx,
  type StoredImage,
  withSession,
} from "@rbs/store";
import { settle } from "../team/settle.ts";

const COMMIT_PATIENCE_MS = 20;

export interface Write {
  apply(tx: SessionTx): void | Promise<void>;
  /** It reads or changes other agents, so the whole team is loaded and settled. */
  wholeTeam?: boolean;
}

/**
 * The log as one lease holder sees it: a member and its subagents. Staged events count in memory
 * at once, and commit in order. After one commit fails all later ones do, and the run starts over.
 */
export class Journal {
  private readonly conversations = new Map<string, Conversation>();
  private readonly images = new Map<string, string>();
  private staged: (Write | Promise<Write>)[] = [];
  private stagedFor = new Set<string>();
  private onNextCommit: (() => void)[] = [];
  private lastCommit: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly db: Database,
    private readonly lease: Lease,
    private readonly masker: Masker,
    private readonly onCommit: (state: { team: Team; lastSeq: number }) => void,
  ) {}

  /** Folds the member's own events, and those of the subagents named. */
  async replay(agentIds: string[]): Promise<void> {
    const { sessionId, agentId } = this.lease;
    for await (const event of eachEvent(this.db, sessionId, { agentId, types: REPLAYED_EVENTS })) {
      if (event.agentId === null || !agentIds.includes(event.agentId)) continue;
      await this.loadImages(imagesOf(event));
      this.conversationOf(event.agentId).apply(event);
    }
  }

  conversationOf(agentId: string): Conversation {
    const conversation =
      this.conversations.get(agentId) ?? new Conversation((id) => this.images.get(id) ?? "");
    this.conversations.set(agentId, conversation);
    return conversation;
  }

  forget(agentId: string): void {
    this.conversations.delete(agentId);
  }

  async loadImages(images: ImageRef[]): Promise<void> {
    for (const { id } of images) {
      const image = this.images.has(id) ? null : await readImage(this.db, this.lease.sessionId, id);
      if (image) this.images.set(id, image.bytes.toString("base64"));
    }
  }

  stageImage(image: StoredImage): void {
    this.images.set(image.id, image.bytes.toString("base64"));
    this.staged.push({ apply: (tx) => tx.addImage(image) });
  }

  stage(agentId: string, bodies: EventBody[]): void {
    const at = new Date().toISOString();
    const events = bodies.flatMap((body) => this.masked(body)).map((body) => ({ ...body, agentId, at }));
    for (const event of events) this.conversations.get(agentId)?.apply(event);
    this.stagedFor.add(agentId);
    this.staged.push({ apply: (tx) => tx.append(...events) });
  }

  /** For a write that is still being worked out, such as a checkpoint. The next commit waits for it. */
  stageWrite(write: Promise<Write>): void {
    write.catch(() => {});
    this.staged.push(write);
  }

  /** Resolves as the next commit begins, or shortly anyway. */
  nextCommit(): Promise<void> {
    return new Promise((resolve) => {
      this.onNextCommit.push(resolve);
      setTimeout(resolve, COMMIT_PATIENCE_MS);
    });
  }

  async commit(): Promise<void> {
    for (const resolve of this.onNextCommit.splice(0)) resolve();
    const staged = this.staged;
    const onlyAgents = [this.lease.agentId, ...this.stagedFor];
    this.staged = [];
    this.stagedFor = new Set();
    if (staged.length > 0) this.lastCommit = this.lastCommit.then(() => this.write(staged, onlyAgents));
    await this.lastCommit;
  }

  commitSoon(): void {
    const staged = this.staged;
    setImmediate(() => staged === this.staged && this.commit().catch(() => {}));
  }

  /** Commits what is staged, then changes the team in a transaction of its own. */
  async transact<Result>(work: (tx: SessionTx) => Result | Promise<Result>): Promise<Result> {
    await this.commit();
    const settled = async (tx: SessionTx): Promise<Result> => {
      const result = await work(tx);
      settle(tx);
      return result;
    };
    const committed = await withSession(this.db, this.lease.sessionId, settled, {
      lease: this.lease,
    });
    for (const event of committed.events) this.applyCommitted(event);
    this.onCommit(committed);
    return committed.result;
  }

  private async write(staged: (Write | Promise<Write>)[], onlyAgents: string[]): Promise<void> {
    const writes = await Promise.all(staged);
    const wholeTeam = writes.some((write) => write.wholeTeam);
    const applyAll = async (tx: SessionTx): Promise<void> => {
      for (const write of writes) await write.apply(tx);
      if (wholeTeam) settle(tx);
    };
    const access = { lease: this.lease, onlyAgents: wholeTeam ? undefined : onlyAgents };
    this.onCommit(await withSession(this.db, this.lease.sessionId, applyAll, access));
  }

  private applyCommitted(event: NewEvent): void {
    if (event.agentId !== null) this.conversations.get(event.agentId)?.apply(event);
  }

  /** Masking a reply breaks the signature of its thinking, which must then not be sent back. */
  private masked(body: EventBody): EventBody[] {
    const masked = this.masker.maskDeep(body);
    const altered = body.type === "model.reply" && JSON.stringify(masked) !== JSON.stringify(body);
    return altered ? [masked, { type: "context.thinking_dropped" }] : [masked];
  }
}
