import { statfs } from "node:fs/promises";
import { Checkout } from "@rbs/git";
import { grantsFor } from "../secrets/grants.ts";
import { makeCloneFolders, newCloneFolder, removeFolder } from "./folders.ts";
import { cloneMounts, commonSpec } from "./sandbox-spec.ts";
import { unpackSetup } from "./setup-archive.ts";
import { findCachedSetup, setupKeysAt } from "./setup-lookup.ts";
import { type EnvironmentSpec, providerFor } from "./spec.ts";

/** A guess at later needs must not fill the disk, so the free room has to hold its archive this many times. */
const ROOM_FACTOR = 10;

/** A clone with a cached set-up unpacked in it, which no agent has seen and no sandbox holds. */
export interface ReadyClone {
  folder: string;
  /** The `id` of its cached set-up. */
  setupId: string;
  checkout: Checkout;
}

/**
 * Makes a clone of the base ahead of need. It runs none of the repository's code, so it gives null unless the cache has
 * the set-up. It also does if that is the set-up of `keptId`, for which a clone is ready already.
 */
export async function makeReadyClone(spec: EnvironmentSpec, keptId?: string): Promise<ReadyClone | null> {
  const { runtime, firstCommit: head, base } = spec;
  const [provider, { git, objectsFolder }, grants] = await Promise.all([
    providerFor(runtime, spec.options),
    spec.source(),
    grantsFor(spec),
  ]);
  // Other sessions can move on only from a commit that the mirror has.
  if (!provider.sharesFolders || !(await git.mirror?.has(head))) return null;
  const cached = await findCachedSetup(spec, await setupKeysAt(spec, { provider, grants }, git, head));
  const { bavail, bsize } = await statfs(runtime.settings.home);
  if (!cached || cached.id === keptId || bavail * bsize < cached.bytes * ROOM_FACTOR) return null;

  const folder = newCloneFolder(runtime);
  let ready: ReadyClone | null = null;
  try {
    await makeCloneFolders(folder);
    const owner = await provider.start({
      ...commonSpec(spec),
      mounts: cloneMounts(folder, objectsFolder, false),
      network: { mode: "none" },
      registryLogins: grants.registryLogins,
    });
    const close = (): Promise<void> => owner.close();
    spec.signal.addEventListener("abort", close);
    try {
      const options = {
        sandbox: owner,
        repository: git,
        head,
        base,
        branch: "rbs/ready",
        sharesFolders: true,
      };
      const checkout = await Checkout.create(options);
      await unpackSetup(spec, { provider, folder, objectsFolder, owner, grants }, cached.folder);
      await checkout.undoSetup();
      // What is missing now, such as a submodule, a session may well be able to fetch.
      if (checkout.takeNotices().length === 0) ready = { folder, setupId: cached.id, checkout };
    } finally {
      spec.signal.removeEventListener("abort", close);
      await close();
    }
  } finally {
    if (!ready) await removeFolder(folder);
  }
  return ready;
}
