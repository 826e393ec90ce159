import { randomUUID } from "node:crypto";
import { lstat, readFile, rm, writeFile } from "node:fs/promises";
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

/** Gives `work` a sandbox with no network, which can write the user's files but not their git data. */
export async function onWorkingTree<Result>(
  root: string,
  signal: AbortSignal,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  const provider = await standaloneProvider();
  if (!provider.sharesFolders)
    throw new Error(
      `A ${provider.backend} sandbox cannot see this folder. Set RBS_SANDBOX to docker or bubblewrap.`,
    );
  if (provider.backend === "host") tell("warning: with RBS_SANDBOX=host the tool runs with no isolation.");
  const git = await guardGit(root);
  const mounts = [{ source: root, target: WORKSPACE, readOnly: false }, ...git.mounts];
  const sandbox = await provider.start({ mounts, network: { mode: "none" }, onProgress: tell, signal });
  try {
    return await work(sandbox);
  } finally {
    await sandbox.close().finally(git.restore);
  }
}

interface GitGuard {
  mounts: Mount[];
  restore?(): Promise<void>;
}

/** A hook or a setting written into `.git` would run outside the sandbox, at the user's next git command. */
async function guardGit(root: string): Promise<GitGuard> {
  const path = join(root, ".git");
  const found = await lstat(path).catch(() => null);
  if (!found) return { mounts: [] };
  if (found.isDirectory()) return { mounts: [{ source: path, target: `${WORKSPACE}/.git`, readOnly: true }] };

  // In a linked worktree or a submodule, `.git` is a file that names the real folder.
  const pointer = found.isFile() ? await readFile(path, "utf8") : "";
  const named = /^gitdir: (.+)/.exec(pointer)?.[1];
  if (!named)
    throw new Error(`${path} cannot be protected from the tool. Use a plain clone or a git worktree.`);
  const common = (await readFile(resolve(root, named, "commondir"), "utf8").catch(() => ".")).trim();
  const target = posix.resolve(WORKSPACE, named, common);
  return {
    mounts: [{ source: resolve(root, named, common), target, readOnly: true }],
    // Only folders can be mounted, so the file itself is put back.
    async restore() {
      const now = await lstat(path).catch(() => null);
      if (now?.isFile() && now.size === found.size && (await readFile(path, "utf8")) === pointer) return;
      await rm(path, { recursive: true, force: true });
      await writeFile(path, pointer);
      tell(`warning: the tool changed ${path}, and that was undone.`);
    },
  };
}
