import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listUntracked } from "@rbs/git";
import type { LocalEnvironment, PackageCache, Repository } from "@rbs/protocol";
import { mirrorOf, type Runtime } from "@rbs/runtime";
import type { BackendName } from "@rbs/sandbox";
import { cacheCopy } from "./caches.ts";
import { ToolchainFinder } from "./toolchain.ts";

/** A manifest in one of these describes something other than the project itself. */
const SIDE_FOLDER =
  /(^|\/)(\.[^/]+|_*(tests?|testdata|fixtures?|examples?|samples?|templates?|docs?|website|bench\w*|node_modules|vendor|third_party)_*)\//;
const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.py|Pipfile|requirements[^/]*\.txt)$/;
const PYTHON_INSTALL = /\.(egg-info|so|py)$/;

export interface Inspection {
  environment: LocalEnvironment;
  /** Manifests whose dependencies a sandbox would lack. */
  unmet: string[];
}

export interface Checkout {
  folder: string;
  /** Those that git tracks, and the untracked ones that a session takes. */
  files: string[];
  installed: string[];
}

export interface InspectOptions {
  backend: BackendName;
  /** A set-up command installs the dependencies itself, and needs only the toolchain. */
  hasSetup: boolean;
  env: NodeJS.ProcessEnv;
}

/** What a session can take from a checkout on this machine. Null for any other repository. */
export async function inspectRepository(
  runtime: Runtime,
  repository: Repository,
): Promise<Inspection | null> {
  const mirror = await mirrorOf(runtime, repository);
  const { head, kind } = await mirror.fetch({ headOnly: true });
  if (kind !== "checkout") return null;
  const [tracked, { rawFiles, installed }, { backend }] = await Promise.all([
    // The session asks for the listing of the start commit too.
    mirror.startCommit(head).then((start) => mirror.listFiles(start)),
    listUntracked(repository.url),
    runtime.sandboxes(),
  ]);
  return inspectCheckout(
    { folder: repository.url, files: [...tracked.map(({ path }) => path), ...rawFiles], installed },
    { backend, hasSetup: repository.settings.setupCommand !== "", env: process.env },
  );
}

export async function inspectCheckout(checkout: Checkout, options: InspectOptions): Promise<Inspection> {
  const { folder, files } = checkout;
  const { backend, hasSetup, env } = options;
  const runsOwnPrograms = backend === "bubblewrap" || backend === "host";
  const installed = hasSetup ? [] : checkout.installed.filter((path) => canRun(join(folder, path), backend));
  const manifests = (name: RegExp): string[] => projectManifests(files, name);
  const isInstalled = (manifest: string, ...names: string[]): boolean =>
    names.some((name) => installed.includes(join(dirname(manifest), name)));

  const finder = new ToolchainFinder(folder, env);
  const virtualEnvironments = installed.filter((path) => existsSync(join(folder, path, "pyvenv.cfg")));
  const python = manifests(PYTHON_MANIFEST);
  const withPackages = !hasSetup && virtualEnvironments.length === 0;
  const hasOwnPackages = runsOwnPrograms && python.length > 0 && (await finder.addPython({ withPackages }));
  for (const path of virtualEnvironments) finder.addInterpreterOf(join(folder, path));
  if (runsOwnPrograms && files.some((path) => basename(path) === "package.json")) await finder.addNode();
  const compiled = await compiledLanguages(checkout, runsOwnPrograms ? finder : null);

  const unmet = [
    ...manifests(/^package\.json$/).filter(
      (path) => namesPackages(join(folder, path)) && !isInstalled(path, "node_modules", ".pnp.cjs"),
    ),
    ...(hasOwnPackages || virtualEnvironments.length > 0 ? [] : python),
    ...manifests(/^(Gemfile|composer\.json)$/).filter(
      (path) => !isInstalled(path, "vendor", "vendor/bundle"),
    ),
    ...compiled.unmet,
  ];
  return {
    environment: {
      checkout: folder,
      installed,
      virtualEnvironment: mainVirtualEnvironment(virtualEnvironments),
      caches: hasSetup ? [] : compiled.caches,
      toolchain: finder.found,
      showsCheckoutPath: hasOwnPackages,
    },
    unmet: hasSetup ? [] : unmet,
  };
}

/** A container has its image's Python, and on another system than Linux also other binaries. */
function canRun(path: string, backend: BackendName): boolean {
  const isVirtualEnvironment = existsSync(join(path, "pyvenv.cfg"));
  if (backend === "kubernetes") return false;
  if (backend === "docker")
    return process.platform === "linux" && !isVirtualEnvironment && !PYTHON_INSTALL.test(path);
  return !isVirtualEnvironment || existsSync(join(path, "bin/python"));
}

/** The outermost manifests of one kind: those below them belong to the same installation. */
function projectManifests(files: string[], name: RegExp): string[] {
  const all = files.filter((path) => name.test(basename(path)) && !SIDE_FOLDER.test(path));
  const folders = new Set(all.map((path) => dirname(path)));
  const isNested = (folder: string): boolean =>
    folder !== "." && (folders.has(dirname(folder)) || isNested(dirname(folder)));
  return all.filter((path) => !isNested(dirname(path)));
}

function namesPackages(packageJson: string): boolean {
  const text = existsSync(packageJson) ? readFileSync(packageJson, "utf8") : "";
  return /"(dependencies|devDependencies)"\s*:\s*\{\s*"|"workspaces"/.test(text);
}

function mainVirtualEnvironment(paths: string[]): string | undefined {
  const rank = (path: string): number => path.split("/").length - (/(^|\/)\.?venv$/.test(path) ? 0.5 : 0);
  return paths.toSorted((a, b) => rank(a) - rank(b))[0];
}

/** Go, Rust and Java keep their dependencies in the home folder. Without a finder, none of it can be used. */
async function compiledLanguages(
  { folder, files, installed }: Checkout,
  finder: ToolchainFinder | null,
): Promise<{ caches: PackageCache[]; unmet: string[] }> {
  const caches: PackageCache[] = [];
  const unmet: string[] = [];
  const named = (name: string): string[] =>
    [...files, ...installed].filter((path) => basename(path) === name);
  const isVendored = [...files, ...installed].some((path) => /^vendor(\/|$)/.test(path));
  const add = async (
    kind: PackageCache["kind"],
    manifest: RegExp,
    lockFiles: string[],
    findCache: (finder: ToolchainFinder) => Promise<string | false | undefined>,
    needsCache = true,
  ): Promise<void> => {
    const manifests = projectManifests(files, manifest);
    const cacheFolder = manifests.length > 0 && finder && (await findCache(finder));
    const cache = cacheFolder && { kind, folder: cacheFolder, lockFiles };
    if (cache && (await cacheCopy(folder, cache)).paths.length > 0) caches.push(cache);
    else if (!cache || (needsCache && !isVendored)) unmet.push(...manifests);
  };
  const goSums = named("go.sum");
  const cargoLocks = named("Cargo.lock");
  const locksCrates = (path: string): boolean =>
    !existsSync(join(folder, path)) || /^source = /m.test(readFileSync(join(folder, path), "utf8"));
  const inHome = ({ home, env }: ToolchainFinder, name: string, variable = ""): string =>
    env[variable] ?? join(home, name);

  await add("go", /^go\.mod$/, goSums, (found) => found.addGo(), goSums.length > 0);
  await add(
    "cargo",
    /^Cargo\.toml$/,
    cargoLocks,
    async (found) => (await found.addRust()) && inHome(found, ".cargo", "CARGO_HOME"),
    cargoLocks.length === 0 || cargoLocks.some(locksCrates),
  );
  await add("maven", /^pom\.xml$/, [], async (found) => (await found.addJava()) && inHome(found, ".m2"));
  await add(
    "gradle",
    /^build\.gradle(\.kts)?$/,
    [],
    async (found) => (await found.addJava()) && inHome(found, ".gradle", "GRADLE_USER_HOME"),
  );
  return { caches, unmet };
}
