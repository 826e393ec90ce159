import { nearest, type Position, UNIVERSE_NAMES } from "@rbs/starlark";
import { resemblesDefiner } from "./native.ts";

/** Tells another build system's names, which are skipped, from an author's slips, which are errors. */
export function foreignNameTest(source: string): (name: string, position: Position) => boolean {
  let lines: string[] | undefined;
  let ownNames: string[] | undefined;
  return (name, { line }) => {
    if (name.startsWith("_") || resemblesDefiner(name)) return false;
    lines ??= source.split("\n");
    ownNames ??= [...source.matchAll(/^(?:def +(\w+)|(\w+) *=)/gm)].map(
      (found) => found[1] ?? found[2] ?? "",
    );
    // The first letter keeps `cc_test` from passing for a slip of `my_test`.
    const similar = [...ownNames, ...UNIVERSE_NAMES, "native", "attr"].filter((own) => own[0] === name[0]);
    if (nearest(name, similar) !== undefined) return false;
    const isProvider = /^[A-Z]\w*Info$/.test(name);
    return isProvider || new RegExp(`\\b${name}(?:\\.\\w+)*\\s*\\(`).test(lines[line - 1] ?? "");
  };
}
