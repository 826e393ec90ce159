import { RemoteError } from "../errors.ts";
import { isObjectId } from "../names.ts";
import { tryGit } from "../run-git.ts";
import { cleanAddress, isLocal, type Remote } from "./address.ts";
import { locateRepository } from "./local-checkout.ts";
import { remoteError, transportOptions, uploadPackArguments } from "./transport.ts";

export interface RemoteInfo {
  /** The address to keep. For a folder inside a checkout, it is the checkout's top. */
  url: string;
  kind: "remote" | "bare" | "checkout";
  /** In a checkout, the branch that is checked out. */
  defaultBranch: string;
  /** The commit that a session starts from unless told otherwise. */
  head: string;
  /** Whether that commit is checked out by itself, on no branch. */
  detached: boolean;
}

const TIMEOUT_MS = 60_000;

async function locate(address: string): Promise<Pick<RemoteInfo, "url" | "kind">> {
  if (!isLocal(address)) return { url: address, kind: "remote" };
  const found = await locateRepository(address);
  if (found) return { url: found.folder, kind: found.kind };
  throw new RemoteError(
    "not-a-repository",
    `${address} is not a git repository. Check the path, or run "git init" there.`,
  );
}

export async function inspectRemote(target: Remote | string): Promise<RemoteInfo> {
  const given = typeof target === "string" ? { url: target } : target;
  const { url, kind } = await locate(cleanAddress(given.url));
  const remote = { ...given, url };
  const result = await tryGit(
    ["ls-remote", "--symref", ...uploadPackArguments(url), "--", url, "HEAD", "refs/heads/*"],
    transportOptions(remote, TIMEOUT_MS),
  );
  if (result.exitCode !== 0) throw remoteError(remote, result);

  const listing = result.stdout.toString();
  const branches = new Map(
    [...listing.matchAll(/^(\w+)\trefs\/heads\/([^\n]+)/gm)].map(([, id = "", name = ""]) => [name, id]),
  );
  // HEAD may be detached, or name a branch that nobody has pushed.
  const headBranch = /^ref: refs\/heads\/([^\t]+)\tHEAD$/m.exec(listing)?.[1];
  const candidates = [headBranch, "main", "master", ...branches.keys()];
  const defaultBranch = candidates.find((name) => name !== undefined && branches.has(name));
  const head = /^(\w+)\tHEAD$/m.exec(listing)?.[1] ?? branches.get(defaultBranch ?? "");
  if (!head)
    throw new RemoteError("no-commit", `${url} has no commit yet. Make a first commit, then try again.`);
  if (!isObjectId(head))
    throw new RemoteError("not-a-repository", `${url} uses SHA-256 object ids, which are not supported.`);
  return {
    url,
    kind,
    defaultBranch: defaultBranch ?? "main",
    head,
    detached: !headBranch && head !== branches.get(defaultBranch ?? ""),
  };
}
