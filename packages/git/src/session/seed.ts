import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { objectId } from "../names.ts";
import { writePack } from "../objects/packs.ts";
import type { Git } from "../run-git.ts";

export interface SeedRequest {
  head: string;
  /** The real base, or null if this machine no longer has it. */
  base: string | null;
  /** Whether the sandbox can read the base from the mirror's objects. */
  borrowsBase: boolean;
  /** Commits that the sandbox already has. */
  have: string[];
}

/** What a sandbox needs to hold a chain's head, with the base's history behind it. */
export interface Seed {
  pack: Buffer;
  /** Commits whose parents the sandbox lacks. */
  shallow: string[];
}

/** How much history travels to a sandbox that cannot borrow the mirror's. */
const SENT_COMMITS = 100;

async function edgeOfRecentHistory(git: Git, base: string): Promise<string[]> {
  const listing = await git.text([
    "rev-list",
    "--parents",
    "--date-order",
    `--max-count=${SENT_COMMITS}`,
    objectId(base),
  ]);
  const rows = listing.split("\n").map((line) => line.split(" "));
  const sent = new Set(rows.map(([commit]) => commit));
  return rows.flatMap(([commit = "", ...parents]) =>
    parents.every((parent) => sent.has(parent)) ? [] : [commit],
  );
}

export async function writeSeed(git: Git, folder: string, request: SeedRequest): Promise<Seed> {
  const { head, base, borrowsBase, have } = request;
  if (!base) return { pack: await writePack(git, { want: [head], have }), shallow: [] };

  const inherited = (await readFile(join(folder, "shallow"), "utf8").catch(() => ""))
    .split("\n")
    .filter(Boolean);
  if (borrowsBase)
    return { pack: await writePack(git, { want: [head], have: [...have, base] }), shallow: inherited };
  const cut = await edgeOfRecentHistory(git, base);
  return {
    pack: await writePack(git, { want: [head, base], have, shallow: cut }),
    shallow: [...inherited, ...cut],
  };
}
