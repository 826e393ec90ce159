import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { BackgroundCommands } from "@rbs/agent";
import { Checkout } from "@rbs/git";
import type { Sandbox } from "@rbs/sandbox";
import { newId } from "../ids.ts";
import { removeFolder, workFolder } from "./folders.ts";
import { runPhase } from "./prepare.ts";
import { CLONE_FOLDERS, type Purpose, sandboxSpec } from "./sandbox-spec.ts";
import { providerFor, type Site } from "./site.ts";

/** One copy of the files, which a member's sandbox and its subagents' share. */
export interface Clone {
  folder: string;
  objectsFolder: string | null;
  /** The last checkpoint failed, so the next must look at every file. */
  unsaved: boolean;
  /** A command has run, and something that it started may still be writing. */
  ranCommands: boolean;
  problemsTold: Set<string>;
}

export interface Workplace {
  sandbox: Sandbox;
  checkout: Checkout;
  clone: Clone;
  commands: BackgroundCommands;
  readOnly: boolean;
  close(): Promise<void>;
}

/** A new sandbox holding a new clone at `head`, set up and started. */
export async function openWorkplace(site: Site, head: string, readOnly: boolean): Promise<Workplace> {
  const { runtime, repository, base, branch } = site;
  const { setupCommand, startCommand } = repository.settings;
  const [provider, { git, objectsFolder }] = await Promise.all([
    providerFor(runtime, site.options),
    site.source(),
  ]);
  const { sharesFolders } = provider;
  const folder = join(workFolder(runtime, runtime.id), newId());
  const clone: Clone = {
    folder,
    objectsFolder: sharesFolders ? objectsFolder : null,
    unsaved: false,
    ranCommands: false,
    problemsTold: new Set(),
  };
  const sandboxes: Sandbox[] = [];
  const start = async (purpose: Purpose): Promise<Sandbox> => {
    const spec = sandboxSpec(site, folder, clone.objectsFolder, purpose);
    const sandbox = await provider.start({ ...spec, parent: sharesFolders ? undefined : sandboxes[0] });
    sandboxes.push(sandbox);
    return sandbox;
  };
  const close = async (): Promise<void> => {
    for (const sandbox of sandboxes.toReversed()) await sandbox.close();
    await removeFolder(folder);
  };

  try {
    await Promise.all(
      Object.keys(CLONE_FOLDERS).map((name) => mkdir(join(folder, name), { recursive: true })),
    );
    // Set-up needs the network, and a read-only agent cannot write its own clone.
    const isBuiltApart = setupCommand !== "" || readOnly;
    const builder = await start({ kind: setupCommand ? "setup" : "agent", readOnly: false });
    const checkout = await Checkout.create({
      sandbox: builder,
      repository: git,
      head,
      base,
      branch,
      sharesFolders,
    });
    if (setupCommand) {
      await runPhase(site, builder, "setup", setupCommand);
      await checkout.undoSetup();
    }
    if (isBuiltApart && sharesFolders) await builder.close();
    const sandbox = isBuiltApart ? await start({ kind: "agent", readOnly }) : builder;
    site.log({ type: "sandbox.started", backend: sandbox.backend });
    if (startCommand) await runPhase(site, sandbox, "start", startCommand);
    return {
      sandbox,
      checkout: checkout.in(sandbox),
      clone,
      commands: new BackgroundCommands(),
      readOnly,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A subagent's own sandbox, on its parent's clone and beside its parent's servers. */
export async function joinWorkplace(parent: Workplace, site: Site, readOnly: boolean): Promise<Workplace> {
  const { clone } = parent;
  const provider = await providerFor(site.runtime, site.options);
  const spec = sandboxSpec(site, clone.folder, clone.objectsFolder, { kind: "agent", readOnly });
  const sandbox = await provider.start({ ...spec, parent: parent.sandbox });
  site.log({ type: "sandbox.started", backend: sandbox.backend });
  const commands = new BackgroundCommands();
  return {
    sandbox,
    checkout: parent.checkout.in(sandbox),
    clone,
    commands,
    readOnly,
    close: () => sandbox.close(),
  };
}
