import { createHash } from "node:crypto";
import type { ProviderOptions } from "./types.ts";

export const INSTALLATION_LABEL = "rbs.installation";
export const WORKER_LABEL = "rbs.worker";

/** Kubernetes allows few characters in a label, so any other id is hashed. */
export function labelValue(id: string): string {
  const allowed = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/.test(id);
  return allowed ? id : createHash("sha256").update(id).digest("hex").slice(0, 40);
}

export function ownerLabels({ installationId, workerId }: ProviderOptions): Record<string, string> {
  return { [INSTALLATION_LABEL]: labelValue(installationId), [WORKER_LABEL]: labelValue(workerId) };
}

export function installationSelector({ installationId }: ProviderOptions): string {
  return `${INSTALLATION_LABEL}=${labelValue(installationId)}`;
}

export function isOrphan(labels: Record<string, string> | undefined, liveWorkerIds: string[]): boolean {
  return !liveWorkerIds.some((id) => labelValue(id) === labels?.[WORKER_LABEL]);
}
