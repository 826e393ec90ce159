import { join } from "node:path";
import { CHECKPOINT_GIT, MIRROR_OBJECTS } from "@rbs/git";
import type { Network, SandboxSpec } from "@rbs/sandbox";
import type { Site } from "./site.ts";

/** The folders of one clone, by where they are mounted. */
export const CLONE_FOLDERS = { workspace: "/workspace", git: CHECKPOINT_GIT, home: "/home/agent" };

export interface Purpose {
  kind: "setup" | "agent";
  readOnly: boolean;
}

function networkFor({ repository, options, log }: Site, { kind }: Purpose): Network {
  const { network, allowedHosts, privateHosts } = repository.settings;
  if (options.untrustedCode) return { mode: "none" };
  if (network !== "allowlist") return { mode: kind === "setup" ? "full" : network };
  const onRefused = (refusal: { host: string; port: number; reason: string }): void =>
    log({ type: "network.refused", ...refusal });
  return { mode: "allowlist", hosts: [...allowedHosts, ...privateHosts], privateHosts, onRefused };
}

export function sandboxSpec(
  site: Site,
  folder: string,
  objectsFolder: string | null,
  purpose: Purpose,
): SandboxSpec {
  const { image, memoryMb, cpus, processes, caCertificate } = site.repository.settings;
  return {
    mounts: [
      ...Object.entries(CLONE_FOLDERS).map(([name, target]) => ({
        source: join(folder, name),
        target,
        readOnly: purpose.readOnly && name !== "home",
      })),
      ...(objectsFolder ? [{ source: objectsFolder, target: MIRROR_OBJECTS, readOnly: true }] : []),
    ],
    network: networkFor(site, purpose),
    image: image || undefined,
    caCertificate: caCertificate || undefined,
    limits: { memoryMb, cpus, processes },
    onProgress: site.onProgress,
    signal: site.signal,
  };
}
