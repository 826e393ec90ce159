import { constants, type Dirent } from "node:fs";
import { lstat, open, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { MemoryProblem } from "./document.ts";
import type { MemoryEntry } from "./entry.ts";
import { MemoryError } from "./memory-error.ts";
import { checkFileSize } from "./parse.ts";
import { checkMemoryFile, MEMORY_DIRECTORY } from "./paths.ts";
import { MemoryView } from "./view.ts";

export interface MemoryDirectory {
  /** Keyed relative to `.rbs/memory`. */
  files: Map<string, Buffer>;
  /** Ordered by file, then as written. */
  entries: readonly MemoryEntry[];
  problems: MemoryProblem[];
}

const LINK_NOT_FOLLOWED = "is a symbolic link, and memory is never read through one.";

/** Reads a working tree's memory. It follows no symbolic link, and reports whatever it skips. */
export async function readMemoryDirectory(repositoryPath: string): Promise<MemoryDirectory> {
  if (!(await stat(repositoryPath).catch(nullIfMissing))?.isDirectory())
    throw new MemoryError(`${repositoryPath} is not a folder. Give the root of a repository.`);
  const root = join(repositoryPath, MEMORY_DIRECTORY);
  const files = new Map<string, Buffer>();
  const skipped: MemoryProblem[] = [];
  const skip = (file: string, message: string): void => {
    skipped.push({ kind: "unreadable", file, line: null, message });
  };

  async function visit(file: string, kind: Pick<Dirent, "isDirectory" | "isSymbolicLink">): Promise<void> {
    try {
      if (kind.isSymbolicLink()) {
        skip(file, `${file} ${LINK_NOT_FOLLOWED}`);
      } else if (kind.isDirectory()) {
        for (const child of await readdir(join(root, file), { withFileTypes: true }))
          await visit(file ? `${file}/${child.name}` : child.name, child);
      } else if (/.\.md$/i.test(file)) {
        files.set(file, await readRegularFile(root, file));
      }
    } catch (error) {
      skip(file, error instanceof Error ? error.message : String(error));
    }
  }

  for (const folder of [".rbs", MEMORY_DIRECTORY]) {
    const kind = await lstat(join(repositoryPath, folder)).catch(nullIfMissing);
    if (kind?.isSymbolicLink()) skip("", `${folder} ${LINK_NOT_FOLLOWED}`);
    if (!kind?.isDirectory()) break;
    if (folder === MEMORY_DIRECTORY) await visit("", kind);
  }
  const view = new MemoryView(files);
  return { files, entries: view.entries(), problems: [...skipped, ...view.problems()] };
}

async function readRegularFile(root: string, file: string): Promise<Buffer> {
  checkMemoryFile(file);
  // The file may have become a link since it was listed, and opening a pipe would wait for ever.
  const handle = await open(
    join(root, file),
    constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
  );
  try {
    const status = await handle.stat();
    if (!status.isFile()) throw new MemoryError(`${file} is not a regular file.`);
    checkFileSize(file, status.size);
    return await handle.readFile();
  } finally {
    await handle.close();
  }
}

function nullIfMissing(error: NodeJS.ErrnoException): null {
  if (error.code === "ENOENT" || error.code === "ENOTDIR") return null;
  throw error;
}
