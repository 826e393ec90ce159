import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { type Git, nulFields } from "../run-git.ts";
import { hasCredentialName } from "./credentials.ts";

const ENTRY_FIELDS = ["main", "module", "types", "typings", "exports", "bin"];
const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** A file that is missing or broken describes no package. */
function readManifest(path: string): Promise<Record<string, unknown>> {
  return readFile(path)
    .then((bytes) => ({ ...JSON.parse(new TextDecoder().decode(bytes)) }))
    .catch(() => ({}));
}

/**
 * Among a monorepo's ignored paths, those that hold the entry points of a package which another one depends on.
 * `node_modules` only links to such a package, so its built files are part of what is installed.
 */
export async function builtPackages(git: Git, checkout: string, ignored: string[]): Promise<string[]> {
  if (ignored.length === 0) return [];
  const paths = nulFields(await git.bytes(["ls-files", "-z", "--", ":(glob)**/package.json"]), "utf8");
  const packages: { folder: string; manifest: Record<string, unknown> }[] = [];
  for (const path of paths)
    packages.push({ folder: posix.dirname(path), manifest: await readManifest(posix.join(checkout, path)) });
  const needed = new Set<unknown>(
    packages.flatMap(({ manifest }) =>
      DEPENDENCY_FIELDS.flatMap((field) => Object.keys(manifest[field] ?? {})),
    ),
  );
  return packages
    .filter(({ manifest }) => needed.has(manifest.name))
    .flatMap(({ folder, manifest }) => {
      const entries = textsIn(ENTRY_FIELDS.map((field) => manifest[field])).map((entry) =>
        posix.join(folder, entry),
      );
      return ignored.filter(
        (path) =>
          (folder === "." || path.startsWith(`${folder}/`)) &&
          entries.some((entry) => `${entry}/`.startsWith(`${path}/`)) &&
          !hasCredentialName(path),
      );
    });
}
