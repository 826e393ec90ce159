import type { Sandbox } from "@rbs/sandbox";
import { nulFields } from "../run-git.ts";
import { runScript } from "./shell.ts";

/** Up to this many leftovers are hidden one by one, so that files which the agent puts beside them still count. */
const MAX_SINGLE_FILES = 1000;
const LIST = "git ls-files -z -o --exclude-standard";

function ignorePattern(rawPath: string): string {
  return `/${rawPath.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}\n`;
}

/** Undoes changes to tracked files, and makes both repositories ignore the new files that are there now. */
export async function undoSetup(sandbox: Sandbox, head: string): Promise<void> {
  const purpose = "undo the set-up's changes";
  const list = async (script: string): Promise<string[]> =>
    nulFields((await runScript(sandbox, purpose, script)).stdout, "latin1");

  const files = await list(`git read-tree --reset -u ${head}\n${LIST}`);
  if (files.length === 0) return;
  const hidden =
    files.length > MAX_SINGLE_FILES ? await list(`${LIST} --directory --no-empty-directory`) : files;
  // A "!" rule in .gitignore outranks ours. What it brings back is listed, and dropped at each checkpoint.
  const script = `cat >>"$GIT_DIR/info/exclude"
cp "$GIT_DIR/info/exclude" .git/info/exclude 2>/dev/null || :
${LIST} >"$GIT_DIR/leftovers"`;
  await runScript(sandbox, purpose, script, {
    stdin: Buffer.from(hidden.map(ignorePattern).join(""), "latin1"),
  });
}
