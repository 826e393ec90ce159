import { shellQuote } from "@rbs/sandbox";
import { branchRef, objectId } from "../names.ts";
import { PRODUCT_AUTHOR } from "../objects/commit.ts";
import { AS_AGENT } from "./shell.ts";

const CHECKPOINT_CONFIG = `[core]
  repositoryformatversion = 0
  hooksPath = /dev/null
  excludesFile = /dev/null
  attributesFile = /dev/null
  logAllRefUpdates = false
  protectNTFS = false
  quotePath = false
  fsync = none
  looseCompression = 0
  safecrlf = false
[checkout]
  workers = 0
[gc]
  auto = 0
[advice]
  addEmbeddedRepo = false`;

const AGENT_CONFIG = `[core]
  repositoryformatversion = 0
  protectNTFS = false
  safecrlf = false
[gc]
  auto = 0
[user]
  name = ${PRODUCT_AUTHOR.name}
  email = ${PRODUCT_AUTHOR.email}`;

export const RECEIVE_PACK = "git index-pack --stdin --fix-thin >/dev/null";

/**
 * Git does not trust the time of a file from the same second as its index, and `git add` would store each such file
 * again. So they are made a second older. Where these programs fail, the first checkpoints only take longer.
 */
const AGE_NEW_FILES = `{ now=$(date +%s) && touch -d @$now "$GIT_DIR/now" &&
  find . -path ./.git -prune -o -type f -newer "$GIT_DIR/now" -exec touch -d @$((now - 1)) {} +
  git update-index -q --ignore-submodules --refresh; } >/dev/null 2>&1 || :`;

export interface CloneLayout {
  head: string;
  /** Where the agent's own HEAD stands. */
  base: string;
  branch: string;
  shallow: string[];
  borrowedObjects: string | null;
  attributes: string;
  filterConfig: string;
}

function write(path: string, content: string): string {
  return `printf '%s\\n' ${shellQuote(content)} >${path}`;
}

function recordShallow(commits: string[]): string {
  return commits.length > 0 ? `printf '%s\\n' ${commits.map(objectId).join(" ")} >>.git/shallow` : ":";
}

/** The agent may have deleted its repository. */
export function writeAttributesScript(attributes: string): string {
  return `${write('"$GIT_DIR/info/attributes"', `${attributes}\n* !diff`)}
{ ${write(".git/info/attributes", attributes)}; } 2>/dev/null || :`;
}

/** Reads a pack, and prints the head's tree. Files are written once, and both repositories start from that index. */
export function cloneScript(layout: CloneLayout): string {
  const { head, base, branch, shallow, borrowedObjects, attributes, filterConfig } = layout;
  return `
for dir in "$GIT_DIR" .git; do
  mkdir -p "$dir/objects/info" "$dir/objects/pack" "$dir/refs/heads" "$dir/info"
  ${write('"$dir/HEAD"', `ref: ${branchRef(branch)}`)}
done
${write('"$GIT_DIR/config"', `${CHECKPOINT_CONFIG}\n${filterConfig}`)}
${borrowedObjects ? write('"$GIT_DIR/objects/info/alternates"', borrowedObjects) : ""}
${write(".git/config", `${AGENT_CONFIG}\n${filterConfig}`)}
${writeAttributesScript(attributes)}
printf '%s\\n' "$GIT_DIR/objects" >.git/objects/info/alternates
${recordShallow(shallow)}
${RECEIVE_PACK}
git read-tree --reset -u ${objectId(head)}
${AGE_NEW_FILES}
cp -p "$GIT_DIR/index" .git/index
${AS_AGENT} update-ref HEAD ${objectId(base)}
tree=$(git rev-parse ${head}^{tree})
[ "$tree" = "$(git rev-parse ${base}^{tree})" ] || ${AS_AGENT} read-tree --reset ${base}
echo "$tree"`;
}

export function renameBranchScript(branch: string): string {
  const ref = shellQuote(branchRef(branch));
  return `old=$(${AS_AGENT} symbolic-ref HEAD)
${AS_AGENT} update-ref ${ref} "$old"
${AS_AGENT} symbolic-ref HEAD ${ref}
${AS_AGENT} update-ref -d "$old"`;
}

/** The agent may have broken or deleted its repository, which must not stop the chain. */
export function moveAgentHeadScript(base: string, shallow: string[]): string {
  return `{ ${recordShallow(shallow)} && ${AS_AGENT} update-ref HEAD ${objectId(base)} && ${AS_AGENT} read-tree --reset ${base}; } || :`;
}
