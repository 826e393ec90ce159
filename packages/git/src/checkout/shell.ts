import { type ExecOptions, type ExecResult, type Sandbox, shellQuote } from "@rbs/sandbox";
import { GitError } from "../errors.ts";

export const WORKSPACE = "/workspace";
export const CHECKPOINT_GIT = "/rbs/git";
export const MIRROR_OBJECTS = "/rbs/objects";

/** Gives the script's git commands the agent's own repository. */
export const AS_AGENT = 'git --git-dir="$GIT_WORK_TREE/.git" -c core.hooksPath=/dev/null';

const TIMEOUT_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 128 * 2 ** 20;

/**
 * Points git at the checkpoints' own directory, and away from every setting that an agent can write.
 * Our scripts run one at a time, so a lock file is that of one which was killed.
 */
function prelude(sandbox: Sandbox): string {
  return `set -e
unset GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG_PARAMETERS
export GIT_DIR=${shellQuote(sandbox.pathOf(CHECKPOINT_GIT))} GIT_WORK_TREE=${shellQuote(sandbox.pathOf(WORKSPACE))}
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 LC_ALL=C
cd "$GIT_WORK_TREE"
if [ -e "$GIT_DIR/index.lock" ]; then rm -f "$GIT_DIR/index.lock"; fi
`;
}

/** Runs a POSIX shell script in one round trip. `purpose` completes "Could not …". */
export async function runScript(
  sandbox: Sandbox,
  purpose: string,
  script: string,
  options: ExecOptions = {},
): Promise<ExecResult> {
  const result = await sandbox.exec(prelude(sandbox) + script, {
    plain: true,
    timeoutMs: TIMEOUT_MS,
    maxOutputBytes: MAX_OUTPUT_BYTES,
    ...options,
  });
  if (result.exitCode === 0) return result;
  const cause = result.ended === "exited" ? result.stderr.toString().trim().slice(-2000) : result.ended;
  throw new GitError(`Could not ${purpose}: ${cause || `exit code ${result.exitCode}`}`);
}
