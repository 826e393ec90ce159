import { posix } from "node:path";

/** The path from the repository's root that a `load` in `fromFile` names. An `@` label is returned with slashes. */
export function resolveLabel(label: string, fromFile: string): string {
  if (label.startsWith("@") && !label.startsWith("@//"))
    return label.replace(/\/?:/, "/").replace(/^([^/]*)\/+/, "$1//");
  const local = label.replace(/^@/, "");
  const fromRoot = local.startsWith("//");
  const [first = "", name, extra] = (fromRoot ? local.slice(2) : local).split(":");
  if (extra !== undefined || (name ?? first) === "")
    throw new Error(`"${label}" is no label: write "//pkg:file.rbs" or ":file.rbs"`);
  const path = posix.join(fromRoot ? "." : posix.dirname(fromFile), first, name ?? "");
  if (path === ".." || path.startsWith("../") || first.startsWith("/") || name?.startsWith("/"))
    throw new Error(`"${label}" is outside the repository`);
  return path;
}
