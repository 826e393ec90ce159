import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isolate } from "../../scripts/test-environment.mjs";

export function git(repository: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], {
    cwd: repository,
    env: isolate({ ...process.env }),
    encoding: "utf8",
  });
}

/** A repository named `name`, somewhere under `folder`, with these files in one commit on `main`. */
export function createRepository(
  folder: string,
  files: Record<string, string | Buffer>,
  name: string = "shop",
): string {
  const repository = join(mkdtempSync(join(folder, "origin-")), name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(join(repository, path), content);
  }
  git(repository, "init", "--quiet", "--initial-branch=main");
  git(repository, "add", "--all");
  git(repository, "commit", "--quiet", "--message=Start");
  return repository;
}
