import { createReadStream } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { CHECKPOINT_GIT } from "@rbs/git";
import { type CloneAccess, withSideSandbox } from "./clone.ts";
import { runScript } from "./script.ts";
import { ARCHIVE_NAME } from "./setup-cache.ts";
import type { EnvironmentSpec } from "./spec.ts";

// A repository's code decides what an archive holds, so `tar` runs only in a sandbox, never on the worker.

const MOUNTED = "/rbs/cache";
/** Where no folder can be mounted, the archive passes through the shell's pipes to this volume. */
const PIPED = `${CHECKPOINT_GIT}/${ARCHIVE_NAME}`;
const PIECE_BYTES = 8 * 2 ** 20;

/** All that git does not track, submodules' files, and the home folder. */
const LIST_FILES = `export GIT_DIR=${CHECKPOINT_GIT} GIT_WORK_TREE=/workspace GIT_CONFIG_GLOBAL=/dev/null LC_ALL=C
git ls-files -z -o --directory >/tmp/untracked
{
  tr '\\0' '\\n' </tmp/untracked
  git ls-files -z -s | tr '\\0' '\\n' | sed -n 's/^160000[^\t]*\t//p'
  [ ! -d .git/modules ] || echo .git/modules
} | sed 's|/$||; s|^|workspace/|' >/tmp/list
cd /
find home/agent -mindepth 1 -maxdepth 1 >>/tmp/list`;

/** Writes what a set-up has left into a new archive in `folder`. */
export async function packSetup(spec: EnvironmentSpec, clone: CloneAccess, folder: string): Promise<void> {
  const { sharesFolders } = clone.provider;
  await mkdir(folder);
  const mounts = sharesFolders ? [{ source: folder, target: MOUNTED, readOnly: false }] : [];
  await withSideSandbox(spec, clone, { mounts }, async (sandbox) => {
    const run = (script: string): Promise<string> =>
      runScript(sandbox, "pack the set-up", script, { signal: spec.signal });
    try {
      await run(
        `${LIST_FILES}\ntar -cf ${sharesFolders ? `${MOUNTED}/${ARCHIVE_NAME}` : PIPED} -T /tmp/list`,
      );
      for (let offset = 0; !sharesFolders; offset += PIECE_BYTES) {
        const piece = await sandbox.readFile(PIPED, { offset, maxBytes: PIECE_BYTES });
        if (!piece?.length) break;
        await appendFile(join(folder, ARCHIVE_NAME), piece);
      }
    } finally {
      if (!sharesFolders) await run(`rm -f ${PIPED}`);
    }
  });
}

export async function unpackSetup(spec: EnvironmentSpec, clone: CloneAccess, folder: string): Promise<void> {
  const { sharesFolders } = clone.provider;
  const mounts = sharesFolders ? [{ source: folder, target: MOUNTED, readOnly: true }] : [];
  await withSideSandbox(spec, clone, { mounts }, async (sandbox) => {
    const run = (script: string, stdin?: Buffer): Promise<string> =>
      runScript(sandbox, "unpack the cached set-up", script, { stdin, signal: spec.signal });
    if (sharesFolders) return void (await run(`tar -xf ${MOUNTED}/${ARCHIVE_NAME} -C /`));
    try {
      for await (const piece of createReadStream(join(folder, ARCHIVE_NAME), { highWaterMark: PIECE_BYTES }))
        await run(`cat >>${PIPED}`, piece);
      await run(`tar -xf ${PIPED} -C /`);
    } finally {
      await run(`rm -f ${PIPED}`);
    }
  });
}
