import { GitError } from "./errors.ts";

const REF_RULES: [pattern: RegExp, problem: string][] = [
  [/^$/, "is empty"],
  [/[^!-~\u0080-\uffff]/, "holds a space or a control character"],
  [/[~^:?*[\\]/, "holds one of ~ ^ : ? * [ \\"],
  [/\.\.|@\{/, 'holds ".." or "@{"'],
  [/^\/|\/\/|\/$/, "has an empty part between slashes"],
  [/(^|\/)\./, "has a part that starts with a dot"],
  [/\.lock(\/|$)/, 'has a part that ends in ".lock"'],
  [/\.$/, "ends in a dot"],
];

/** The rules of `git check-ref-format`, for a name below `refs/`. */
export function refNameProblem(name: string): string | null {
  return REF_RULES.find(([pattern]) => pattern.test(name))?.[1] ?? null;
}

/** Why git would not create a branch of this name, or null if it would. */
export function branchNameProblem(name: string): string | null {
  const problem =
    refNameProblem(name) ??
    (name.startsWith("-") ? "starts with a dash" : null) ??
    (name === "HEAD" ? "is reserved" : null);
  return problem && `The branch name ${JSON.stringify(name)} ${problem}.`;
}

export function branchRef(name: string): string {
  if (refNameProblem(name)) throw new GitError(branchNameProblem(name) ?? name);
  return `refs/heads/${name}`;
}

export function isObjectId(text: string): boolean {
  return /^[0-9a-f]{40}$/.test(text);
}

/** Ids go into arguments and scripts, so nothing else may pass for one. */
export function objectId(text: string): string {
  if (!isObjectId(text)) throw new GitError(`${JSON.stringify(text)} is not a full commit id.`);
  return text;
}

export function isTreePath(path: string): boolean {
  return !path.includes("\0") && path.split("/").every((part) => !/^(\.{0,2}|\.git)$/i.test(part));
}

export function pathspecs(only: string[] = [], exclude: string[] = []): string[] {
  return [...only.map((path) => `:(literal)${path}`), ...exclude.map((path) => `:(exclude,literal)${path}`)];
}
