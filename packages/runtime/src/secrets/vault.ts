import { readRetiredSecrets, readSecrets, secretRevisions } from "@rbs/store";
import type { Vault } from "../process/caches.ts";
import type { ModelHooks } from "../process/default-model.ts";
import { repeat } from "../process/repeat.ts";
import type { Runtime } from "../process/runtime.ts";
import { tryUnseal, unseal } from "./cipher.ts";
import { maskInLogs } from "./log-masking.ts";

const POLL_MS = 1000;

/** Polled, because a missed notification would leave a secret unmasked. */
export function watchSecrets(runtime: Runtime): void {
  runtime.onClose(repeat(runtime.logger, POLL_MS, () => rereadChanged(runtime)));
}

async function rereadChanged(runtime: Runtime): Promise<void> {
  const { vaults } = runtime.caches;
  if (vaults.size === 0) return;
  const revisions = await secretRevisions(runtime.db, [...vaults.keys()]).catch(() => null);
  if (!revisions) return;
  for (const [repositoryId, vault] of [...vaults]) {
    const revision = revisions.get(repositoryId) ?? "";
    if (revision === vault.revision) continue;
    // One that cannot be decrypted is reported to whoever next needs it.
    const reread = await openVault(runtime, repositoryId).catch(() => null);
    if (reread) vault.revision = revision;
  }
}

/** Reads the secrets now, and keeps the vault up to date from then on. */
export async function openVault(runtime: Runtime, repositoryId: string): Promise<Vault> {
  const { vaults } = runtime.caches;
  const vault = vaults.get(repositoryId) ?? {
    secrets: [],
    retiredValues: [],
    revision: "",
    readsBegun: 0,
    readApplied: 0,
  };
  vaults.set(repositoryId, vault);
  const read = ++vault.readsBegun;
  const features: readonly ModelHooks[] = runtime.features;
  const [stored] = await Promise.all([
    readSecrets(runtime.db, repositoryId),
    ...features.map((feature) => feature.readProviderKeys?.(runtime)),
  ]);
  // Read second, so that a value that is replaced meanwhile is in one of the two.
  const retired = await readRetiredSecrets(runtime.db, repositoryId);
  const count = stored.length + retired.length + vault.secrets.length + vault.retiredValues.length;
  if (read < vault.readApplied || count === 0) return vault;
  vault.secrets = stored.map((secret) => ({ ...secret, value: unseal(runtime.secretKey, secret.sealed) }));
  // Secrets that are entered again after the key was lost retire values that nobody can read.
  vault.retiredValues = retired.flatMap(({ sealed }) => tryUnseal(runtime.secretKey, sealed) ?? []);
  vault.readApplied = read;
  maskInLogs([...vault.secrets.map(({ value }) => value), ...vault.retiredValues]);
  return vault;
}
