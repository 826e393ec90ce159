import type { Mirror, SessionRepository } from "@rbs/git";
import type { StoredSecret } from "@rbs/store";
import { LRUCache } from "lru-cache";

const REMEMBERED_BASES = 500;
const REMEMBERED_SESSIONS = 200;

export interface OpenSecret extends StoredSecret {
  value: string;
}

/** What this process last read of one repository's secrets. Each read replaces the arrays. */
export interface Vault {
  secrets: OpenSecret[];
  /** The values that its secrets had earlier. */
  retiredValues: string[];
}

export interface WatchedVault extends Vault {
  revision: string;
  readsBegun: number;
  readApplied: number;
}

export interface SessionGit {
  git: SessionRepository;
  mirror: Mirror;
}

export interface Synced extends SessionGit {
  /** The last stored pack that it holds. */
  position: number;
}

/** All that the core keeps in a process's memory between sessions. It can be rebuilt, so none of it is stored. */
export interface Caches {
  /** By repository. */
  vaults: Map<string, WatchedVault>;
  /** The keys of the model providers that admins have added. Each change replaces the array. */
  providerKeys: string[];
  /** The tokens of a chat that this process has read. */
  chatTokens: Set<string>;
  /** By session. */
  sessionRepositories: LRUCache<string, Promise<Synced>>;
  /** The last push in line, by session. */
  pushes: Map<string, Promise<unknown>>;
  /** The set-ups that are running, by their key in the set-up cache. */
  setupsUnderWay: Map<string, Promise<unknown>>;
  /** The hosts that the set-up asks for, by base. */
  setupHosts: LRUCache<string, string[]>;
  /** Why this process has a row among the workers: it runs one, or other work borrows sandboxes for a while. */
  presence: { worker: boolean; guests: number; leave?: Promise<() => Promise<void>> };
}

export function emptyCaches(): Caches {
  return {
    vaults: new Map(),
    providerKeys: [],
    chatTokens: new Set(),
    sessionRepositories: new LRUCache({ max: REMEMBERED_SESSIONS }),
    pushes: new Map(),
    setupsUnderWay: new Map(),
    setupHosts: new LRUCache({ max: REMEMBERED_BASES }),
    presence: { worker: false, guests: 0 },
  };
}
