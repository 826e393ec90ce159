import { shellQuote } from "@rbs/sandbox";
import { isTreePath, pathspecs } from "../names.ts";
import { identityVariables, PRODUCT_AUTHOR } from "../objects/commit.ts";
import { DIFF_ARGUMENTS } from "../objects/diff.ts";
import { EMPTY_BLOB, REVEAL_NEW_FILES } from "./leftovers.ts";
import { editsPath, type Submodule, saveSubmoduleScript } from "./submodule-script.ts";
import { ADD_ALL, keepIgnoredScript, releaseIgnoredScript } from "./unsaved.ts";

export const MAX_DIFF_BYTES = 16 * 2 ** 20;
export const TOO_LARGE = "too-large";
/** Larger files are listed as binary, and their lines are not compared. */
const MAX_COMPARED_FILE = "4m";
const MAX_NAMED_PATHS = 200;

/**
 * Git stores a nested repository as a bare pointer, or fails on it, unless the index has an entry below it.
 * So each one that is no submodule gets a placeholder, which `git add` removes again.
 */
const PLACEHOLDERS = `for path; do
  case $path in */) ;; *) continue ;; esac
  if git config -f .gitmodules --fixed-value --get-regexp '\\.path$' "\${path%/}" >/dev/null 2>&1 &&
    git --git-dir="$path.git" rev-parse -q --verify HEAD >/dev/null 2>&1; then continue; fi
  printf '100644 ${EMPTY_BLOB}\\t%s.rbs-placeholder\\0' "$path"
done`;

/** Lists new files in `$GIT_DIR/new`, and sums their sizes in `$bytes`. It takes pathspecs. */
export const LIST_NEW_FILES = `list_new_files() {
  bytes=0 folders=
  git ls-files -z -o -k --exclude-standard -- "$@" >"$GIT_DIR/new"
  [ -s "$GIT_DIR/new" ] || return 0
  xargs -0 ls -ldnq -- <"$GIT_DIR/new" >"$GIT_DIR/sizes" 2>/dev/null || :
  while read -r mode _ _ _ size _; do
    case $mode in d*) folders=1 ;; -*) bytes=$((bytes + size)) ;; esac
  done <"$GIT_DIR/sizes"
  [ -n "$folders" ] || return 0
  xargs -0 sh -c ${shellQuote(PLACEHOLDERS)} sh <"$GIT_DIR/new" >"$GIT_DIR/placeholders"
  [ -s "$GIT_DIR/placeholders" ] || return 0
  git update-index -z --index-info <"$GIT_DIR/placeholders"
  # Git ignores some names, so a nested repository may be listed again and again.
  [ $((depth += 1)) -gt 20 ] || list_new_files "$@"
}
depth=0`;

const DROP_LEFTOVERS = `if [ -s "$GIT_DIR/leftovers" ]; then git update-index -z --force-remove --stdin <"$GIT_DIR/leftovers"; fi`;

export interface CheckpointPlan {
  parent: string;
  parentTree: string;
  /** Relative to the workspace. */
  paths: string[] | "all";
  /** What file tools wrote since `parent`. It is kept even if git ignores it. */
  written: string[];
  /** The ignored files that `parent` holds for the session alone. */
  ignored: string[];
  submodules: Submodule[];
  leaveOut: string[];
  message: string;
  /** New files that together pass this are refused before git reads them. */
  maxNewBytes: number;
  /** Ends the pack in the output. */
  boundary: string;
}

/** A test that passes if adding just these paths catches the edit: none leads through a link or a nested repository. */
function plainPathsTest(paths: string[]): string {
  const tests = paths.flatMap((path) => {
    const parts = path.split("/");
    const steps = parts.map((_, index) => `./${parts.slice(0, index + 1).join("/")}`);
    return [
      `[ ! -d ${shellQuote(`./${path}`)} ]`,
      ...steps.flatMap((step) => [`[ ! -L ${shellQuote(step)} ]`, `[ ! -e ${shellQuote(`${step}/.git`)} ]`]),
    ];
  });
  return [...new Set(tests)].join(" && ");
}

function stageScript(plan: CheckpointPlan): string {
  const { parent, paths, written, ignored, submodules, leaveOut, maxNewBytes } = plan;
  const scope = pathspecs([], leaveOut).map(shellQuote).join(" ");
  const isLeftOut = (path: string): boolean => leaveOut.some((left) => path.startsWith(left));
  const isOurs = (path: string): boolean =>
    isTreePath(path) && !isLeftOut(path) && !submodules.some((inner) => path.startsWith(`${inner.path}/`));
  const everything = `${REVEAL_NEW_FILES}
${LIST_NEW_FILES}
list_new_files . ${scope}
if [ "$bytes" -gt ${maxNewBytes} ]; then echo ${TOO_LARGE}; exit 0; fi
${ADD_ALL}
add_all . ${scope}
${DROP_LEFTOVERS}
${submodules.map((inner) => (isLeftOut(editsPath(inner)) ? "" : saveSubmoduleScript(inner, parent))).join("\n")}
${releaseIgnoredScript(ignored)}
${keepIgnoredScript(written.filter(isOurs), parent)}`;
  const isNarrow =
    paths !== "all" &&
    paths.length <= MAX_NAMED_PATHS &&
    paths.every((path) => isOurs(path) && !/(^|\/)\.gitignore$/.test(path));
  if (!isNarrow) return everything;
  // `git add` fails on a path that is ignored or was never there; the full scan sorts those out.
  return `if ${plainPathsTest(paths)} && git add -A -- ${pathspecs(paths).map(shellQuote).join(" ")} 2>/dev/null; then
${DROP_LEFTOVERS}
else
${everything}
fi`;
}

/**
 * Prints nothing if no file changed. Otherwise `commit tree`, a line end, the pack, the boundary and the diff.
 * The commit's trailers, and what could not be saved, go to stderr.
 */
export function checkpointScript(plan: CheckpointPlan): string {
  const identity = Object.entries(identityVariables(PRODUCT_AUTHOR, new Date()))
    .map(([name, value]) => `${name}=${shellQuote(value)}`)
    .join(" ");
  return `trailers=
${stageScript(plan)}
tree=$(git write-tree)
[ "$tree" != ${plan.parentTree} ] || [ -n "$trailers" ] || exit 0
commit=$(${identity} git commit-tree "$tree" -p ${plan.parent} -m ${shellQuote(plan.message)} \${trailers:+-m "$trailers"})
[ -z "$trailers" ] || printf '\\n%s' "$trailers" >&2
echo "$commit $tree"
git pack-objects --revs --thin --delta-base-offset --threads=1 --stdout -q <<EOF
$commit
^${plan.parent}
EOF
printf %s ${plan.boundary}
git -c core.bigFileThreshold=${MAX_COMPARED_FILE} ${DIFF_ARGUMENTS.join(" ")} ${plan.parent} "$commit" | head -c ${MAX_DIFF_BYTES}`;
}

/** New files are entered in the index, so that git removes them. Tracked ones come first: they say what is ignored. */
export function resetScript(head: string): string {
  return `git read-tree --reset -u ${head}
${LIST_NEW_FILES}
list_new_files .
[ -s "$GIT_DIR/new" ] || exit 0
git update-index -z --add --replace --info-only --stdin <"$GIT_DIR/new"
${DROP_LEFTOVERS}
git read-tree --reset -u ${head}`;
}
