import type { FileChange, Hunk } from "../objects/diff.ts";

/** Inclusive, counted from 1. */
export interface LineRange {
  start: number;
  end: number;
}

export interface Overlap {
  path: string;
  /** Lines in each side's own version. Empty where the whole file is at stake: deleted, renamed or binary. */
  a: LineRange[];
  b: LineRange[];
}

/** Hunks that merely touch count too, because git cannot merge those either. */
function touches(a: Hunk, b: Hunk): boolean {
  const from = (hunk: Hunk): number => (hunk.oldLines === 0 ? hunk.oldStart : hunk.oldStart - 1);
  return from(a) <= from(b) + b.oldLines && from(b) <= from(a) + a.oldLines;
}

function touchedLines(own: FileChange, other: FileChange): LineRange[] {
  return own.hunks
    .filter((hunk) => other.hunks.some((theirs) => touches(hunk, theirs)))
    .map(({ newStart, newLines }) => ({
      start: Math.max(1, newStart),
      end: Math.max(1, newStart + Math.max(0, newLines - 1)),
    }));
}

/** Both lists are changes from the same commit. `differing` has the paths at which the two sides disagree. */
export function findOverlaps(ofA: FileChange[], ofB: FileChange[], differing: Set<string>): Overlap[] {
  const byOrigin = new Map(ofB.map((file) => [file.oldPath ?? file.path, file]));
  return ofA.flatMap((a) => {
    const path = a.oldPath ?? a.path;
    const b = byOrigin.get(path);
    if (!b || !(differing.has(a.path) || differing.has(b.path))) return [];
    const isWholeFile =
      [a, b].some((file) => file.status === "deleted") ||
      (a.binary && b.binary) ||
      (a.status === "renamed" && b.status === "renamed" && a.path !== b.path);
    if (isWholeFile) return [{ path, a: [], b: [] }];
    const overlap = { path, a: touchedLines(a, b), b: touchedLines(b, a) };
    return overlap.a.length > 0 ? [overlap] : [];
  });
}
