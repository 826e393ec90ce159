import { shellQuote } from "@rbs/sandbox";
import { branchRef, objectId } from "../names.ts";
import { PRODUCT_AUTHOR } from "../objects/commit.ts";

/** Outranks every `.gitattributes`: files and blobs hold the same bytes. */
const RAW_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding";

const CHECKPOINT_CONFIG = `[core]
  repositoryformatversion = 0
  hooksPath = /dev/null
  excludesFile = /dev/null
  attributesFile = /dev/null
  logAllRefUpdates = false
  protectNTFS = false
  quotePath = false
  fsync = none
[checkout]
  workers = 0
[gc]
  auto = 0
[advice]
  addEmbeddedRepo = false`;

const AGENT_CONFIG = `[core]
  repositoryformatversion = 0
  protectNTFS = false
[gc]
  auto = 0
[user]
  name = ${PRODUCT_AUTHOR.name}
  email = ${PRODUCT_AUTHOR.email}`;

/** Gives the script's git commands the agent's own repository. */
const AS_AGENT = 'git --git-dir="$GIT_WORK_TREE/.git" -c core.hooksPath=/dev/null';

export const RECEIVE_PACK = "git index-pack --stdin --fix-thin >/dev/null";

export interface CloneLayout {
  head: string;
  /** Where the agent's own HEAD stands. */
  base: string;
  branch: string;
  shallow: string[];
  borrowedObjects: string | null;
}

function write(path: string, content: string): string {
  return `printf '%s\\n' ${shellQuote(content)} >${path}`;
}

function recordShallow(commits: string[]): string {
  return commits.length > 0 ? `printf '%s\\n' ${commits.map(objectId).join(" ")} >>.git/shallow` : ":";
}

/** Reads a pack, and prints the head's tree. Files are written once, and both repositories start from that index. */
export function cloneScript({ head, base, branch, shallow, borrowedObjects }: CloneLayout): string {
  return `
for dir in "$GIT_DIR" .git; do
  mkdir -p "$dir/objects/info" "$dir/objects/pack" "$dir/refs/heads" "$dir/info"
  ${write('"$dir/HEAD"', `ref: ${branchRef(branch)}`)}
done
${write('"$GIT_DIR/config"', CHECKPOINT_CONFIG)}
${write('"$GIT_DIR/info/attributes"', `${RAW_ATTRIBUTES} !diff`)}
${borrowedObjects ? write('"$GIT_DIR/objects/info/alternates"', borrowedObjects) : ""}
${write(".git/config", AGENT_CONFIG)}
${write(".git/info/attributes", RAW_ATTRIBUTES)}
printf '%s\\n' "$GIT_DIR/objects" >.git/objects/info/alternates
${recordShallow(shallow)}
${RECEIVE_PACK}
git read-tree --reset -u ${objectId(head)}
cp -p "$GIT_DIR/index" .git/index
${AS_AGENT} update-ref HEAD ${objectId(base)}
tree=$(git rev-parse ${head}^{tree})
[ "$tree" = "$(git rev-parse ${base}^{tree})" ] || ${AS_AGENT} read-tree --reset ${base}
echo "$tree"`;
}

/** The agent may have broken or deleted its repository, which must not stop the chain. */
export function moveAgentHeadScript(base: string, shallow: string[]): string {
  return `{ ${recordShallow(shallow)} && ${AS_AGENT} update-ref HEAD ${objectId(base)} && ${AS_AGENT} read-tree --reset ${base}; } || :`;
}
