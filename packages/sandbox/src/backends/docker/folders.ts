import { existsSync } from "node:fs";
import { chown, readdir, readFile } from "node:fs/promises";
import { hostname } from "node:os";
import type Docker from "dockerode";
import { SandboxStartError } from "../../errors.ts";
import { isWithin } from "../../layout.ts";
import type { Mount } from "../../types.ts";
import type { User } from "./container-options.ts";
import { statusOf } from "./engine.ts";

export type PathMap = Record<string, string>;

/** The engine's name for a folder of the worker. Without a map they see the same files. */
export function enginePath(path: string, map: PathMap | undefined): string {
  if (!map) return path;
  const trim = (folder: string): string => folder.replace(/\/+$/, "");
  const [match] = Object.entries(map)
    .filter(([inside]) => isWithin(trim(inside), path))
    .sort(([a], [b]) => b.length - a.length);
  if (match) return trim(match[1]) + path.slice(trim(match[0]).length);
  throw new SandboxStartError(
    `The worker runs in a container, and the Docker engine cannot see its folder ${path}. ` +
      "Mount a volume or a host folder at RBS_HOME.",
  );
}

/** The names that the engine may know the worker's container by. None outside a container. */
export async function ownContainerNames(): Promise<string[]> {
  if (!existsSync("/.dockerenv") && !existsSync("/run/.containerenv")) return [];
  const mountInfo = await readFile("/proc/self/mountinfo", "utf8").catch(() => "");
  const id = /containers\/([0-9a-f]{64})\/\S*hostname \/etc\/hostname /.exec(mountInfo)?.[1];
  return id ? [id, hostname()] : [hostname()];
}

/** Undefined if this engine does not run the worker, as with an engine in a sidecar that shares its paths. */
export async function mountsOfContainer(docker: Docker, names: string[]): Promise<PathMap | undefined> {
  for (const name of names) {
    try {
      const { Mounts } = await docker.getContainer(name).inspect();
      return Object.fromEntries(
        Mounts.filter(({ Source }) => Source).map((mount) => [mount.Destination, mount.Source]),
      );
    } catch (error) {
      if (statusOf(error) !== 404) throw error;
    }
  }
  return undefined;
}

/** A root worker gives its new, empty folders to the container's user. Anyone's existing files stay theirs. */
export async function handOver(mounts: Mount[], user: User): Promise<void> {
  if (process.getuid?.() !== 0) return;
  for (const { source, readOnly } of mounts)
    if (!readOnly && (await readdir(source)).length === 0) await chown(source, user.uid, user.gid);
}
