import { createHash } from "node:crypto";
import { mkdir, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { GitError } from "../errors.ts";
import { withScratchFolder } from "../folders.ts";
import { objectId } from "../names.ts";
import type { Git } from "../run-git.ts";

/** A commit, and a thin git pack of what it adds to the commits that it builds on. */
export interface Packed {
  commit: string;
  pack: Buffer;
}

const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 20;
/** Above this, a pack is kept whole instead of being written out as one file per object. */
const MAX_LOOSE_OBJECTS = 200;

export interface PackRequest {
  want: string[];
  have: string[];
  /** Commits whose parents are left out. */
  shallow?: string[];
  /** If false, the pack can be read where the commits in `have` are absent. */
  thin?: boolean;
}

export function writePack(git: Git, { want, have, shallow = [], thin = true }: PackRequest): Promise<Buffer> {
  const lines = [
    ...shallow.map((id) => `--shallow ${objectId(id)}`),
    ...want.map(objectId),
    ...have.map((id) => `^${objectId(id)}`),
  ];
  // `--shallow` also leaves out the files of commits in `have` that are no ancestors, such as an earlier start.
  const args = [
    "pack-objects",
    "--revs",
    ...(thin ? ["--thin", "--shallow"] : []),
    "--delta-base-offset",
    "--stdout",
    "-q",
  ];
  return git.bytes(args, { input: `${lines.join("\n")}\n`, config: [["pack.useSparse", "false"]] });
}

function checksum(bytes: Buffer): Buffer {
  return createHash("sha1").update(bytes).digest();
}

export function isWholePack(pack: Buffer): boolean {
  return (
    pack.length >= HEADER_BYTES + CHECKSUM_BYTES &&
    pack.toString("latin1", 0, 4) === "PACK" &&
    checksum(pack.subarray(0, -CHECKSUM_BYTES)).equals(pack.subarray(-CHECKSUM_BYTES))
  );
}

function objectCount(pack: Buffer): number {
  return pack.readUInt32BE(8);
}

/** Entries refer to each other by id or by relative offset, so they can be laid end to end. */
function joinPacks(packs: Buffer[]): Buffer {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0", "latin1");
  header.writeUInt32BE(
    packs.reduce((sum, pack) => sum + objectCount(pack), 0),
    8,
  );
  const body = Buffer.concat([header, ...packs.map((pack) => pack.subarray(HEADER_BYTES, -CHECKSUM_BYTES))]);
  return Buffer.concat([body, checksum(body)]);
}

/**
 * `index-pack` cannot take a joined pack: a file that returns to an earlier content appears twice in it.
 * The objects are unpacked aside and the commits move in last, so a commit that is visible is complete.
 */
async function unpackTogether(git: Git, objects: string, records: Packed[]): Promise<void> {
  if (records.length === 0) return;
  await withScratchFolder(async (aside) => {
    await git.bytes(["unpack-objects", "-q"], {
      input: joinPacks(records.map((record) => record.pack)),
      env: { GIT_OBJECT_DIRECTORY: aside, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) },
    });
    const ids = new Set<string>();
    const note = async (prefix: string): Promise<void> => {
      await mkdir(join(objects, prefix), { recursive: true });
      for (const rest of await readdir(join(aside, prefix))) ids.add(prefix + rest);
    };
    await Promise.all((await readdir(aside)).map(note));
    const moveIn = (id: string): Promise<void> =>
      rename(join(aside, id.slice(0, 2), id.slice(2)), join(objects, id.slice(0, 2), id.slice(2)));
    const commits = records.map((record) => record.commit).filter((commit) => ids.delete(commit));
    await Promise.all([...ids].map(moveIn));
    for (const commit of commits) await moveIn(commit);
  }, objects);
}

/** Adds packs, oldest first, with one process for each run of small ones. */
export async function importPacks(git: Git, objects: string, records: Packed[]): Promise<void> {
  let small: Packed[] = [];
  for (const record of records) {
    if (!isWholePack(record.pack)) throw new GitError(`The stored pack of ${record.commit} is damaged.`);
    if (objectCount(record.pack) <= MAX_LOOSE_OBJECTS) {
      small.push(record);
      continue;
    }
    await unpackTogether(git, objects, small);
    small = [];
    await git.bytes(["index-pack", "--stdin", "--fix-thin"], { input: record.pack });
  }
  await unpackTogether(git, objects, small);
}
