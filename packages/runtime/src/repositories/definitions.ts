import type { Repository as GitRepository, TreeFile } from "@rbs/git";
import { getRepository, getWorkspaceSources } from "@rbs/store";
import {
  collectSources,
  decodeSource,
  describeWorkspace,
  isWorkspaceSource,
  loadWorkspace,
  type Workspace,
  type WorkspaceDescription,
  type WorkspaceSources,
} from "@rbs/workspace";
import type { Runtime } from "../process/runtime.ts";
import { mirrorOf, refusingGitFaults } from "./mirrors.ts";

const SYMLINK_MODE = "120000";
/** A rule may import any file, and one as large as this is data, which must not be read into memory. */
const MAX_IMPORTED_BYTES = 4 * 2 ** 20;

const sourcesByListing = new WeakMap<readonly TreeFile[], WorkspaceSources>();

export async function sourcesAt(git: GitRepository, commit: string): Promise<WorkspaceSources> {
  const files = await git.listFiles(commit);
  const sources = sourcesByListing.get(files) ?? (await readSources(git, commit, files));
  sourcesByListing.set(files, sources);
  return sources;
}

function readSources(
  git: GitRepository,
  commit: string,
  files: readonly TreeFile[],
): Promise<WorkspaceSources> {
  const links = new Set(files.filter(({ mode }) => mode === SYMLINK_MODE).map(({ path }) => path));
  const read = async (paths: string[]): Promise<Map<string, string>> =>
    new Map([...(await git.readFiles(commit, paths))].map(([path, bytes]) => [path, decodeSource(bytes)]));
  return collectSources({
    paths: files
      .filter(({ path, bytes }) => bytes <= MAX_IMPORTED_BYTES || isWorkspaceSource(path))
      .map(({ path }) => path),
    readLinks: (paths) => read(paths.filter((path) => links.has(path))),
    readTexts: (paths) => read(paths.filter((path) => !links.has(path))),
  });
}

export function workspaceFrom({ builtinTools }: Runtime, sources: WorkspaceSources): Promise<Workspace> {
  return loadWorkspace(
    sources,
    builtinTools.map(({ name }) => name),
  );
}

/** The definitions that a session was started with. */
export async function storedWorkspace(runtime: Runtime, sourcesHash: string): Promise<Workspace> {
  return workspaceFrom(runtime, await getWorkspaceSources(runtime.db, sourcesHash));
}

export interface CurrentWorkspace {
  workspace: Workspace;
  sources: WorkspaceSources;
  commit: string;
}

/** The definitions on the default branch now. */
export function currentWorkspace(runtime: Runtime, repositoryId: string): Promise<CurrentWorkspace> {
  return refusingGitFaults(async () => {
    const mirror = await mirrorOf(runtime, await getRepository(runtime.db, repositoryId));
    await mirror.fetch();
    const { commit } = await mirror.resolve();
    const sources = await sourcesAt(mirror, commit);
    return { workspace: await workspaceFrom(runtime, sources), sources, commit };
  });
}

export async function repositoryWorkspace(
  runtime: Runtime,
  repositoryId: string,
): Promise<{ workspace: WorkspaceDescription; sources: WorkspaceSources }> {
  const { workspace, sources } = await currentWorkspace(runtime, repositoryId);
  return { workspace: describeWorkspace(workspace), sources };
}
