import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { Repository as GitRepository, TreeFile } from "@rbs/git";

const SUBMODULE_MODE = "160000";

const LOCK_FILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
  poetry.lock uv.lock pdm.lock Pipfile.lock pylock.toml conda-lock.yml pixi.lock
  Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock mix.lock pubspec.lock
  gradle.lockfile packages.lock.json Package.resolved flake.lock`.split(/\s+/),
);

const MANIFESTS = new Set(
  `package.json pnpm-workspace.yaml .npmrc .yarnrc .yarnrc.yml bunfig.toml deno.json .nvmrc .node-version
  pyproject.toml setup.py setup.cfg Pipfile environment.yml pixi.toml .python-version
  Cargo.toml rust-toolchain.toml go.mod go.work Gemfile .ruby-version composer.json mix.exs pubspec.yaml
  pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts libs.versions.toml
  Directory.Packages.props Package.swift .tool-versions mise.toml .gitmodules`.split(/\s+/),
);

/** Also `patches/x.patch`, which package managers apply to what they install. */
const MANIFEST_PATTERN =
  /(^|\/)((requirements|constraints)[^/]*\.(txt|in)|requirements\/[^/]+\.(txt|in)|patches\/[^/]+\.patch)$|\.(gemspec|[cf]sproj)$/;

export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(posix.basename(path));
}

/** Tells the files that decide what a set-up command installs: lock files, manifests, and those that it names. */
export function inputTest(command: string): (path: string) => boolean {
  const words = command.split(/[\s;&|<>()'"`=]+/).map((word) => word.replace(/^(\.|\/workspace)\//, ""));
  const named = new Set([...words, ...(words.includes("make") ? ["Makefile"] : [])]);
  return (path) =>
    isLockFile(path) || MANIFESTS.has(posix.basename(path)) || MANIFEST_PATTERN.test(path) || named.has(path);
}

export interface SetupInputs {
  digest: string;
  lockFiles: string[];
}

const inputsByListing = new WeakMap<readonly TreeFile[], { command: string; inputs: SetupInputs }>();

export async function setupInputs(git: GitRepository, commit: string, command: string): Promise<SetupInputs> {
  const listing = await git.listFiles(commit);
  const known = inputsByListing.get(listing);
  if (known?.command === command) return known.inputs;
  const isInput = inputTest(command);
  const files = listing.filter(({ path, mode }) => mode === SUBMODULE_MODE || isInput(path));
  const inputs = {
    digest: digestOf([command, files.map(({ path, id }) => [path, id])]),
    lockFiles: files.map(({ path }) => path).filter(isLockFile),
  };
  inputsByListing.set(listing, { command, inputs });
  return inputs;
}

export function digestOf(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}
