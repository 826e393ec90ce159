import { mkdir, readdir, rename, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Runtime } from "../process/runtime.ts";
import { removeFolder } from "./folders.ts";

export const ARCHIVE_NAME = "files.tar";
const MAX_BYTES = 10 * 2 ** 30;
/** What a lock file does not pin would otherwise never be fetched again. */
const MAX_AGE_MS = 7 * 24 * 3600_000;

interface Entry {
  folder: string;
  bytes: number;
  storedMs: number;
  usedMs: number;
  isExpired: boolean;
}

/** One worker's finished set-ups: a folder per key, holding one archive. The folder's time is that of its last use. */
export class SetupCache {
  constructor(
    readonly root: string,
    private readonly maxBytes = MAX_BYTES,
    private readonly underWay = new Map<string, Promise<unknown>>(),
  ) {}

  /** The entry of the first key that has one. */
  async find(keys: string[]): Promise<Entry | null> {
    for (const key of keys) {
      const entry = await this.entry(key);
      if (!entry || entry.isExpired) continue;
      await utimes(entry.folder, new Date(), new Date()).catch(() => {});
      return entry;
    }
    return null;
  }

  /** Moves a folder that holds an archive in, and makes room. False if it would take more than half the cache. */
  async add(key: string, folder: string): Promise<boolean> {
    if ((await stat(join(folder, ARCHIVE_NAME))).size > this.maxBytes / 2) return false;
    await mkdir(this.root, { recursive: true, mode: 0o700 });
    await removeFolder(join(this.root, key));
    await rename(folder, join(this.root, key));
    await this.trim();
    return true;
  }

  /** Removes what has expired, then the least recently used until the rest fits. */
  async trim(): Promise<void> {
    const keys = await readdir(this.root).catch(() => []);
    const entries = (await Promise.all(keys.map((key) => this.entry(key)))).filter((entry) => entry !== null);
    let bytes = 0;
    for (const entry of entries.sort((a, b) => b.usedMs - a.usedMs)) {
      if (!entry.isExpired) bytes += entry.bytes;
      if (entry.isExpired || bytes > this.maxBytes) await removeFolder(entry.folder);
    }
  }

  /** Runs `work` after the first caller with this key has ended, so that those who start together find its entry. */
  async afterFirst<Result>(key: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const first = this.underWay.get(key);
    if (first) return settledOrAborted(first, signal).then(work);
    const result = work().finally(() => this.underWay.delete(key));
    this.underWay.set(key, result);
    return result;
  }

  private async entry(key: string): Promise<Entry | null> {
    const folder = join(this.root, key);
    try {
      const [{ mtimeMs: usedMs }, archive] = await Promise.all([
        stat(folder),
        stat(join(folder, ARCHIVE_NAME)),
      ]);
      const { size: bytes, mtimeMs: storedMs } = archive;
      return { folder, bytes, storedMs, usedMs, isExpired: Date.now() - storedMs > MAX_AGE_MS };
    } catch {
      return null;
    }
  }
}

export async function settledOrAborted(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  let end = (): void => {};
  await new Promise<void>((resolve) => {
    end = resolve;
    signal.addEventListener("abort", end);
    work.then(end, end);
  });
  signal.removeEventListener("abort", end);
  signal.throwIfAborted();
}

export function setupCacheOf({ settings, installationId, caches }: Runtime): SetupCache {
  return new SetupCache(join(settings.home, "setup-cache", installationId), MAX_BYTES, caches.setupsUnderWay);
}
