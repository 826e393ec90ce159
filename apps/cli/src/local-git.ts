import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

/** One line from git, under the user's own settings. Undefined when git has no answer. */
export async function askGit(folder: string, ...args: string[]): Promise<string | undefined> {
  const answer = await promisify(execFile)("git", args, { cwd: folder }).catch(() => undefined);
  return answer?.stdout.replace(/\n$/, "") || undefined;
}

/** The nearest folder, at or above `path` and within its repository, that holds WORKSPACE.rbs or `.git`. */
export async function workspaceRoot(path = "."): Promise<string> {
  const start = await realpath(path).catch(() => undefined);
  if (!start || !(await stat(start)).isDirectory())
    throw new Error(`${resolve(path)} is not a folder. Give a repository's folder with --repo.`);
  const top = (await askGit(start, "rev-parse", "--show-toplevel")) ?? start;
  for (let folder = start; folder.length > top.length; folder = dirname(folder))
    if (existsSync(join(folder, "WORKSPACE.rbs"))) return folder;
  return top;
}
