import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { STARTER_WORKSPACE } from "@rbs/workspace";
import type { RepoFlag } from "../flags.ts";
import { workspaceRoot } from "../local-git.ts";
import { print } from "../terminal/output.ts";

export async function init({ repo }: RepoFlag): Promise<boolean> {
  const file = join(await workspaceRoot(repo), "WORKSPACE.rbs");
  await writeFile(file, STARTER_WORKSPACE, { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
    throw new Error(`${file} exists already, and was left as it is. "rbs check" lists what it defines.`);
  });
  print(`Wrote ${file}. Edit it, then run "rbs check".`);
  return true;
}
