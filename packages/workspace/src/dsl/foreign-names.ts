import { nearest, type Position, UNIVERSE_NAMES } from "@rbs/starlark";
import { resemblesDefiner } from "./native.ts";

// The test runs without a pause, so these bound its work.
const MAX_FOREIGN_NAMES = 500;
const MAX_OWN_NAMES = 200;
const MAX_NAME_LENGTH = 64;

/** Tells another build system's names, which are skipped, from an author's slips, which are errors. */
export function foreignNameTest(source: string): (name: string, position: Position) => boolean {
  let lines: string[] | undefined;
  let ownNames: string[] | undefined;
  let asked = 0;
  return (name, { line }) => {
    if (++asked > MAX_FOREIGN_NAMES || name.length > MAX_NAME_LENGTH) return false;
    if (name.startsWith("_") || resemblesDefiner(name)) return false;
    lines ??= source.split("\n");
    ownNames ??= (source.match(/(?<=^def )\w+|^\w+(?= *=)/gm) ?? []).slice(0, MAX_OWN_NAMES);
    // The first letter keeps `cc_test` from passing for a slip of `my_test`.
    const similar = [...ownNames, ...UNIVERSE_NAMES, "native", "attr"].filter((own) => own[0] === name[0]);
    if (nearest(name, similar) !== undefined) return false;
    const isProvider = /^[A-Z]\w*Info$/.test(name);
    return isProvider || new RegExp(`\\b${name}(?:\\.\\w+){0,3}\\s*\\(`).test(lines[line - 1] ?? "");
  };
}
