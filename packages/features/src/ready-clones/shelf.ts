import { setTimeout as sleep } from "node:timers/promises";
import {
  type EnvironmentSpec,
  makeReadyClone,
  type ReadyClone,
  type Runtime,
  removeFolder,
} from "@rbs/runtime";
import { LRUCache } from "lru-cache";

/** The sandbox that has just started, and any that start with it, have the disk to themselves first. */
const REST_MS = 1000;
const KEEP_MS = 12 * 3600_000;

/** One worker's ready clones: at most one for each repository. */
export class Shelf {
  readonly #clones: LRUCache<string, ReadyClone>;
  readonly #wanted = new Map<string, EnvironmentSpec>();
  /** Making and removing take turns, since both are bound by the disk. */
  #work: Promise<void> = Promise.resolve();
  #closing: AbortController | undefined;

  constructor(private readonly runtime: Runtime) {
    this.#clones = new LRUCache({
      max: Math.max(runtime.settings.readyClones, 1),
      ttl: KEEP_MS,
      ttlAutopurge: true,
      dispose: ({ folder }, _repositoryId, reason) => {
        if (reason !== "delete") this.#inTurn(() => removeFolder(folder));
      },
    });
  }

  /** Clones are kept only while a worker runs, in whose folder they lie. Gives the function that removes them. */
  open(): () => Promise<void> {
    const { isShortLived, settings } = this.runtime;
    if (!isShortLived && settings.readyClones > 0) this.#closing = new AbortController();
    return async () => {
      this.#closing?.abort();
      await this.settled();
      const folders = [...this.#clones.values()].map(({ folder }) => folder);
      this.#clones.clear();
      await Promise.all(folders.map(removeFolder));
    };
  }

  /** Resolves once nothing is being made or removed. */
  async settled(): Promise<void> {
    for (let work: Promise<void> | undefined; work !== this.#work; await work) work = this.#work;
  }

  take(repositoryId: string, setupId: string): ReadyClone | undefined {
    const ready = this.#clones.get(repositoryId);
    if (ready?.setupId !== setupId) return undefined;
    this.#clones.delete(repositoryId);
    return ready;
  }

  /** Soon has a clone like the one of `spec`, before any agent's changes. */
  restock(spec: EnvironmentSpec): void {
    const signal = this.#closing?.signal;
    if (!signal || signal.aborted) return;
    const { id } = spec.repository;
    const isQueued = this.#wanted.has(id);
    this.#wanted.set(id, { ...spec, freshSetup: false, signal, log() {}, onProgress() {} });
    if (isQueued) return;
    this.#inTurn(async () => {
      await sleep(REST_MS, undefined, { signal }).catch(() => {});
      const latest = this.#wanted.get(id);
      this.#wanted.delete(id);
      const ready =
        latest && !signal.aborted && (await makeReadyClone(latest, this.#clones.get(id)?.setupId));
      if (ready) this.#clones.set(id, ready);
    });
  }

  #inTurn(work: () => Promise<void>): void {
    this.#work = this.#work.then(work).catch((err: unknown) => {
      if (!this.#closing?.signal.aborted) this.runtime.logger.warn({ err }, "No clone could be kept ready.");
    });
  }
}
