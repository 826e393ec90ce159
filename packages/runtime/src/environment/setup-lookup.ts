import type { SessionRepository } from "@rbs/git";
import type { Clone } from "./clone.ts";
import { setupCacheOf } from "./setup-cache.ts";
import { digestOf, setupInputs } from "./setup-inputs.ts";
import type { EnvironmentSpec } from "./spec.ts";

/** Who may reuse an entry: everyone, the sessions on one other base, or one session. */
type Scope = [] | ["base", string] | ["session", string | null];

export interface SetupKeys {
  /** Of the files that decide what the set-up installs. */
  digest: string;
  /** The entries that may be restored. A new one is stored under the last. Empty where nothing is cached. */
  keys: string[];
}

export interface CachedSetup {
  /** Changes when the entry is stored anew. */
  id: string;
  folder: string;
  bytes: number;
}

type Maker = Pick<Clone, "provider" | "grants">;

function baseScope({ options, repository }: EnvironmentSpec): Scope {
  if (options.workingTree) return ["base", "the working tree"];
  const isDefault = !options.base || options.base === repository.defaultBranch;
  return isDefault ? [] : ["base", options.base ?? ""];
}

/** Where the cache holds, or will hold, the set-up for the files of `commit`. */
export async function setupKeysAt(
  spec: EnvironmentSpec,
  { provider: { backend }, grants }: Maker,
  git: SessionRepository,
  commit: string,
): Promise<SetupKeys> {
  const { runtime, repository, options } = spec;
  const { image, setupCommand } = repository.settings;
  const inputs = setupInputs(git, commit, setupCommand);
  const [{ digest }, onBase] = await Promise.all([
    inputs,
    commit === spec.firstCommit ? inputs : setupInputs(git, spec.firstCommit, setupCommand),
  ]);
  // On the host each clone has other paths, which installed programs remember.
  if (backend === "host" || spec.onSetupHost) return { digest, keys: [] };
  const tools = [
    backend,
    image || runtime.settings.sandbox.defaultImage,
    backend === "bubblewrap" && process.version,
    options.local?.toolchain,
  ];
  const scopes: Scope[] = [[], digest === onBase.digest ? baseScope(spec) : ["session", spec.sessionId]];
  return {
    digest,
    keys: scopes.map((scope) => digestOf([repository.id, tools, grants.setupRevision, digest, scope])),
  };
}

export async function findCachedSetup(
  { runtime, freshSetup }: EnvironmentSpec,
  { keys }: SetupKeys,
): Promise<CachedSetup | null> {
  const entry = freshSetup ? null : await setupCacheOf(runtime).find(keys);
  return entry && { id: `${entry.folder}@${entry.storedMs}`, folder: entry.folder, bytes: entry.bytes };
}
