import type Docker from "dockerode";
import { HOME } from "../../layout.ts";
import { packFile, unpackFile } from "./archive.ts";
import type { User } from "./container-options.ts";
import { statusOf } from "./engine.ts";

/** Postgres, ssh and others refuse a uid without a name, and the worker's uid is in no image. */
export async function nameUser(container: Docker.Container, { uid, gid }: User): Promise<void> {
  let passwd: string | undefined;
  try {
    passwd = await unpackFile(await container.getArchive({ path: "/etc/passwd" }));
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
  }
  if (passwd === undefined) return;
  const lines = passwd.split("\n").filter(Boolean);
  if (lines.some((line) => line.split(":")[2] === String(uid))) return;
  const others = lines.filter((line) => !line.startsWith("agent:"));
  const named = [...others, `agent:x:${uid}:${gid}:agent:${HOME}:/bin/sh`, ""].join("\n");
  await container.putArchive(await packFile("passwd", named), { path: "/etc" });
}
