import { createHash } from "node:crypto";
import { shellQuote } from "@rbs/sandbox";
import { objectId } from "../names.ts";
import { SUBMODULE_EDITS } from "../objects/branch-entries.ts";
import type { FileDiff } from "../objects/diff.ts";
import { RAW_ATTRIBUTES } from "./attributes.ts";

export interface Submodule {
  /** Relative to the workspace, also for one inside another. */
  path: string;
  commit: string;
}

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EDITS_DO_NOT_FIT = "edits do not fit: ";

export function editsPath({ path }: Pick<Submodule, "path">): string {
  return `${SUBMODULE_EDITS}/${path}.patch`;
}

/**
 * Runs `body` in a subshell whose git has the submodule as its work tree, and a directory of ours for it. There
 * `own` is the submodule's own git, `outer` the checkpoints', and `$pin` the commit that `head` gives the submodule.
 */
function inSubmodule({ path, commit }: Submodule, head: string, body: string): string {
  const depth = path.split("/").length + 1;
  return `if [ -d ${shellQuote(`./${path}`)} ] && [ ! -L ${shellQuote(`./${path}`)} ]; then (
path=${shellQuote(path)} root=$GIT_WORK_TREE outer_dir=$GIT_DIR
patch=$root/${shellQuote(editsPath({ path }))}
outer() { (cd "$root"; GIT_DIR=$outer_dir GIT_WORK_TREE=$root git "$@"); }
own() { git --git-dir=.git "$@" 2>/dev/null; }
pin=$(git rev-parse -q --verify "${head}:$path") || pin=${objectId(commit)}
cd "./$path"
GIT_WORK_TREE=$PWD GIT_DIR=$GIT_DIR/modules/${createHash("sha1").update(path).digest("hex")}
if [ ! -d "$GIT_DIR" ]; then
  mkdir -p "$GIT_DIR/objects/info" "$GIT_DIR/objects/pack" "$GIT_DIR/refs" "$GIT_DIR/info"
  cp "$outer_dir/HEAD" "$outer_dir/config" "$GIT_DIR"
  echo '${RAW_ATTRIBUTES}' >"$GIT_DIR/info/attributes"
fi
if objects=$(own rev-parse --git-path objects) && cd "$objects"; then pwd >"$GIT_DIR/objects/info/alternates"; fi
cd "$GIT_WORK_TREE"
rm -f "$GIT_DIR/index.lock"
tree_of() { git rev-parse -q --verify "$1^{tree}" || echo ${EMPTY_TREE}; }
restore() {
  git read-tree --reset -u "$(tree_of "$pin")"
  rm -f "$GIT_DIR/unfit"
  [ ! -f "$patch" ] || git apply --index --whitespace=nowarn -p${depth} "$patch" 2>/dev/null || : >"$GIT_DIR/unfit"
}
${body}
); fi`;
}

/** Reads a pack of the submodule's commit, and gives the agent a repository there that stands at it. */
export function receiveSubmoduleScript(submodule: Submodule, head: string, attributes: string): string {
  const body = `git index-pack --stdin >/dev/null
printf '%s\\n' ${shellQuote(attributes)} >"$GIT_DIR/info/attributes"
if [ ! -e .git ]; then
  mkdir -p .git/objects/info .git/refs .git/info
  echo "$pin" >.git/HEAD
  cp "$GIT_DIR/config" .git
  cp "$GIT_DIR/info/attributes" .git/info
fi
if [ -d .git ]; then printf '%s\\n' "$GIT_DIR/objects" >.git/objects/info/alternates; echo "$pin" >>.git/shallow; fi`;
  return inSubmodule(submodule, head, body);
}

/** Writes the submodule's files as `head` has them: its commit, and then the patch. */
export function restoreSubmoduleScript(submodule: Submodule, head: string): string {
  const body = `restore
{ own update-ref --no-deref HEAD "$pin" && own read-tree --reset "$pin"; } || :`;
  return inSubmodule(submodule, head, body);
}

/** As for the workspace: a set-up's changes to tracked files are undone, and its new files are no part of the patch. */
export function undoSubmoduleSetupScript(submodule: Submodule, head: string): string {
  const body = `restore
git -c core.quotePath=false ls-files -o --exclude-standard --directory --no-empty-directory |
  sed 's|[[*? \\\\]|\\\\&|g; s|^|/|' >>"$GIT_DIR/info/exclude"`;
  return inSubmodule(submodule, head, body);
}

/**
 * Stages what differs from the submodule's commit as a patch. The commit itself moves only to one that was fetched,
 * since a branch that named an agent's own commit could not be checked out by anyone.
 */
export function saveSubmoduleScript(submodule: Submodule, parent: string): string {
  const body = `at=$(own rev-parse -q --verify HEAD) || at=$pin
if [ "$at" != "$pin" ]; then
  fetched=$(cut -c1-40 "$(own rev-parse --git-path FETCH_HEAD)" 2>/dev/null) || :
  [ -n "$(own rev-list -1 --ignore-missing "$at" --not --remotes "$pin" $fetched)" ] || pin=$at
  case $(outer ls-files -s -- ":(literal)$path") in 160000*) outer update-index --cacheinfo "160000,$pin,$path" ;; esac
fi
if [ -f "$GIT_DIR/unfit" ] && [ -f "$patch" ]; then printf '%s\\n' "${EDITS_DO_NOT_FIT}$path" >&2; exit 0; fi
rm -f "$GIT_DIR/unfit"
tree=$(tree_of "$pin")
[ "$at" = "$(cat "$GIT_DIR/seen" 2>/dev/null)" ] || { git read-tree --reset "$(tree_of "$at")"; echo "$at" >"$GIT_DIR/seen"; }
add_all .
git diff-index --cached -p --binary --ignore-submodules --src-prefix="a/$path/" --dst-prefix="b/$path/" "$tree" >"$GIT_DIR/edits"
if [ -s "$GIT_DIR/edits" ]; then mkdir -p "\${patch%/*}"; cp "$GIT_DIR/edits" "$patch"
elif [ -f "$patch" ]; then rm "$patch"; else exit 0; fi
outer update-index --add --remove -- ${shellQuote(editsPath(submodule))}`;
  return inSubmodule(submodule, parent, body);
}

/** Follows the submodules that a checkpoint adds, moves and removes. */
export function submodulesAfter(before: Submodule[], files: FileDiff[]): Submodule[] {
  const gone = new Set(files.filter(({ status }) => status === "deleted").map(({ path }) => path));
  const added = files.flatMap(({ path, patch }) => {
    const commit =
      /^new file mode 160000$/m.test(patch) && /^\+Subproject commit (\w{40})$/m.exec(patch)?.[1];
    return commit ? [{ path, commit }] : [];
  });
  const moved = ({ path, commit }: Submodule): Submodule => ({
    commit,
    path: files.find(({ oldPath }) => oldPath === path)?.path ?? path,
  });
  return [...before.filter(({ path }) => !gone.has(path)).map(moved), ...added];
}

/** Tells of the patches among a checkpoint's files, and of those that `stderr` says could not be applied. */
export function submoduleNotices(submodules: Submodule[], written: string[], stderr: Buffer): string[] {
  return submodules.flatMap(({ path }) => {
    const patch = editsPath({ path });
    if (stderr.includes(`${EDITS_DO_NOT_FIT}${path}\n`))
      return `${patch} does not fit the submodule ${path}, so changes in there are not saved until that patch is removed.`;
    if (!written.includes(patch)) return [];
    return `${path} is a submodule, so changes in it cannot go on this branch. They are kept with the session as ${patch}, which \`rbs sessions apply\` brings and \`git apply\` applies.`;
  });
}
