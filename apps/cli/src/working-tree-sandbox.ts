import { randomUUID } from "node:crypto";
import { lstat, readFile } from "node:fs/promises";
import { join, posix, resolve } from "node:path";
import { readSettings } from "@rbs/runtime";
import { createSandboxProvider, type Mount, type Sandbox, type SandboxProvider } from "@rbs/sandbox";
import { tell } from "./terminal/output.ts";

const WORKSPACE = "/workspace";

/** For commands with no database. Its label keeps workers from taking its containers for their own leftovers. */
export function standaloneProvider(): Promise<SandboxProvider> {
  const { sandbox } = readSettings(process.env);
  return createSandboxProvider({ ...sandbox, installationId: "standalone", workerId: randomUUID() });
}

/** A sandbox with no network that can write the user's files, but not their git data. */
export async function startOnWorkingTree(root: string, signal: AbortSignal): Promise<Sandbox> {
  const provider = await standaloneProvider();
  if (!provider.sharesFolders)
    throw new Error(
      `A ${provider.backend} sandbox cannot see this folder. Set RBS_SANDBOX to docker or bubblewrap.`,
    );
  if (provider.backend === "host") tell("warning: with RBS_SANDBOX=host the tool runs with no isolation.");
  const mounts = [{ source: root, target: WORKSPACE, readOnly: false }, ...(await gitMounts(root))];
  return provider.start({ mounts, network: { mode: "none" }, onProgress: tell, signal });
}

/** A hook or a setting written there would run outside the sandbox, at the user's next git command. */
async function gitMounts(root: string): Promise<Mount[]> {
  const source = join(root, ".git");
  const found = await lstat(source).catch(() => null);
  if (!found) return [];
  if (found.isSymbolicLink())
    throw new Error(
      `${source} is a symbolic link, which a sandbox could replace. Use a plain clone or a git worktree.`,
    );
  const own = { source, target: `${WORKSPACE}/.git`, readOnly: true };
  if (found.isDirectory()) return [own];

  // In a linked worktree or a submodule, `.git` is a file that names the real folder.
  const named = /^gitdir: (.+)/.exec(await readFile(source, "utf8"))?.[1];
  if (!named) return [own];
  const common = (await readFile(resolve(root, named, "commondir"), "utf8").catch(() => ".")).trim();
  const target = posix.resolve(WORKSPACE, named, common);
  return [own, { source: resolve(root, named, common), target, readOnly: true }];
}
