import { execFileSync } from "node:child_process";
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** Null removes a file. */
export type Files = Record<string, string | Uint8Array | null>;

/** Runs git as a person would, with none of this machine's settings. */
export function git(folder: string, ...args: string[]): string {
  const settings = ["user.name=Test", "user.email=test@example.com", "gc.auto=0", "safe.directory=*"];
  return execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" },
    encoding: "utf8",
    stdio: "pipe",
  }).trimEnd();
}

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path);
    else writeFileSync(path, content);
  }
}

export function commitAll(folder: string, files: Files, message = "Change files"): string {
  writeFiles(folder, files);
  git(folder, "add", "-A", "--force");
  git(folder, "commit", "-q", "--allow-empty", "-m", message);
  return git(folder, "rev-parse", "HEAD");
}

/** A checkout with one commit. Returns its folder. */
export function createRepository(folder: string, files: Files, branch = "main"): string {
  mkdirSync(folder, { recursive: true });
  git(folder, "init", "-q", "--template=", "-b", branch);
  commitAll(folder, files, "First commit");
  return folder;
}

/** Every file outside `.git` folders. Names and contents are latin1, so equal results mean equal bytes. */
export function readTree(folder: string, prefix = ""): Record<string, string> {
  const onDisk = (path: string): Buffer =>
    Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")]);
  const files: Record<string, string> = {};
  for (const name of readdirSync(onDisk(prefix), "latin1")) {
    if (name === ".git") continue;
    const path = prefix + name;
    const info = lstatSync(onDisk(path));
    if (info.isDirectory()) Object.assign(files, readTree(folder, `${path}/`));
    else if (info.isSymbolicLink()) files[path] = `link to ${readlinkSync(onDisk(path))}`;
    else files[path] = (info.mode & 0o100 ? "executable " : "") + readFileSync(onDisk(path), "latin1");
  }
  return files;
}
