import { execFile, spawn } from "node:child_process";
import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { newId } from "../process/ids.ts";
import type { Runtime } from "../process/runtime.ts";
import { CLONE_FOLDERS } from "./sandbox-spec.ts";

const run = promisify(execFile);
/** Some tools, such as Go's, make their folders read-only. */
const UNLOCK_AND_REMOVE = 'chmod -R u+rwX "$1"; rm -rf "$1"';

/** Where one process keeps its clones. Installations that share a home never see each other's. */
export function workFolder(runtime: Runtime, processId: string): string {
  return join(runtime.settings.home, "work", runtime.installationId, processId);
}

export function newCloneFolder(runtime: Runtime): string {
  return join(workFolder(runtime, runtime.id), newId());
}

export async function makeCloneFolders(folder: string, more: string[] = []): Promise<void> {
  const names = [...Object.keys(CLONE_FOLDERS), ...more];
  await Promise.all(names.map((name) => mkdir(join(folder, name), { recursive: true })));
}

/** By `rm`, which is several times faster on a large tree than Node's own, and keeps the event loop free. */
export async function removeFolder(folder: string): Promise<void> {
  try {
    await run("rm", ["-rf", "--", folder]);
  } catch {
    await run("sh", ["-c", UNLOCK_AND_REMOVE, "sh", folder]).catch(() => {});
  }
}

/** A command that a person waits for leaves the removal to a process of its own. If that dies, the next worker tidies up. */
export async function discardClone(runtime: Runtime, folder: string): Promise<void> {
  if (!runtime.isShortLived) return removeFolder(folder);
  const ownerless = workFolder(runtime, newId());
  await rename(folder, ownerless).catch(() => removeFolder(folder));
  const script = `rm -rf "$1" || { ${UNLOCK_AND_REMOVE}; }`;
  spawn("sh", ["-c", script, "sh", ownerless], { cwd: "/", detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
}
