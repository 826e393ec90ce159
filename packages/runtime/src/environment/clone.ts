import type { Person } from "@rbs/protocol";
import type { Mount, Network, Sandbox, SandboxProvider } from "@rbs/sandbox";
import type { Grants } from "../secrets/grants.ts";
import { cloneMounts, commonSpec } from "./sandbox-spec.ts";
import type { EnvironmentSpec } from "./spec.ts";

/** One copy of the files, which a member's sandbox and its subagents' share. */
export interface Clone {
  folder: string;
  objectsFolder: string | null;
  provider: SandboxProvider;
  /** The member's own sandbox. Once it is closed, the clone is given up. */
  owner: Sandbox;
  grants: Grants;
  /** Holds the linked repositories, if there are any. */
  linkedMounts: Mount[];
  /** What the set-up last ran on, and the latest commit known to hold the same. Null without a set-up command. */
  setUpFor: {
    digest: string;
    commit: string;
    /** A call whose checkpoint may still be under way could have changed it. */
    inDoubt?: boolean;
  } | null;
  /** Prepares another clone, at the base, and throws it away. */
  tryBase(spec: EnvironmentSpec): Promise<void>;
  /** Outcomes that the agent has yet to be told. */
  news: string[];
  /** The last checkpoint failed, so the next must look at every file. */
  unsaved: boolean;
  /** A command has run, and something that it started may still be writing. */
  ranCommands: boolean;
  problemsTold: Set<string>;
  /** The person who works in it by hand. A checkpoint that belongs to no call is under their name. */
  heldBy?: Person;
  /** Set while the set-up runs again, and resolves at its end. What a person wrote meanwhile would be undone. */
  settingUp?: Promise<void>;
}

/** What it takes to start another sandbox on a clone. */
export type CloneAccess = Pick<Clone, "provider" | "folder" | "objectsFolder" | "owner" | "grants">;

export interface SideSpec {
  mounts?: Mount[];
  network?: Network;
  env?: Record<string, string>;
}

/** Lends a short-lived sandbox that can write the clone, and that no agent runs in. It starts offline and with no secret. */
export async function withSideSandbox<Result>(
  spec: EnvironmentSpec,
  clone: CloneAccess,
  { mounts = [], network = { mode: "none" }, env }: SideSpec,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  const { provider, folder, objectsFolder, owner, grants } = clone;
  const sandbox = await provider.start({
    ...commonSpec(spec),
    mounts: [...cloneMounts(folder, objectsFolder, false), ...mounts],
    network,
    env,
    registryLogins: grants.registryLogins,
    // A pod's volumes can be reached only from inside it.
    parent: provider.sharesFolders ? undefined : owner,
  });
  try {
    return await work(sandbox);
  } finally {
    await sandbox.close();
  }
}
