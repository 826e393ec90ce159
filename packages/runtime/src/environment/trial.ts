import { join } from "node:path";
import { AgentFailure, fromWorkspaceTool, sandboxTools } from "@rbs/agent";
import { SessionRepository } from "@rbs/git";
import { Refusal } from "@rbs/protocol";
import { SandboxStartError } from "@rbs/sandbox";
import { getRepository } from "@rbs/store";
import { unknownNameMessage } from "@rbs/workspace";
import { newId } from "../ids.ts";
import { currentWorkspace } from "../repositories/definitions.ts";
import { mirrorOf } from "../repositories/mirrors.ts";
import type { Runtime } from "../runtime.ts";
import { maskerFor } from "../secrets/masking.ts";
import { withPresence } from "../worker/presence.ts";
import { removeFolder, workFolder } from "./folders.ts";
import type { Site } from "./site.ts";
import { openWorkplace, type Workplace } from "./workplace.ts";

const TRIAL_MS = 10 * 60_000;

/** Lends a workplace on a commit, outside any session. Nothing done in it is kept. */
export function withTrialWorkplace<Result>(
  site: Pick<Site, "runtime" | "repository" | "base" | "signal" | "log" | "onProgress">,
  work: (workplace: Workplace) => Promise<Result>,
): Promise<Result> {
  const { runtime, repository, base } = site;
  return withPresence(runtime, async () => {
    const mirror = await mirrorOf(runtime, repository);
    const git = await SessionRepository.open(join(workFolder(runtime, runtime.id), `${newId()}.git`), mirror);
    const source: Site["source"] = async () => ({ git, objectsFolder: mirror.objectsFolder });
    let workplace: Workplace | undefined;
    try {
      const whole = { ...site, options: {}, role: null, branch: repository.defaultBranch, source };
      workplace = await openWorkplace(whole, await mirror.startCommit(base), false);
      return await work(workplace);
    } finally {
      await workplace?.close();
      await removeFolder(git.folder);
    }
  });
}

/** Runs one tool on the default branch, with no model. */
export async function tryTool(
  runtime: Runtime,
  repositoryId: string,
  name: string,
  input: unknown,
): Promise<{ ok: boolean; output: string; data: unknown }> {
  const repository = await getRepository(runtime.db, repositoryId);
  const { workspace, commit } = await currentWorkspace(runtime, repositoryId);
  const tools = [...workspace.tools.map((tool) => fromWorkspaceTool(tool)), ...sandboxTools];
  const tool = tools.find((other) => other.name === name);
  if (!tool)
    throw new Refusal(
      "not_found",
      unknownNameMessage(
        "tool",
        name,
        tools.map((other) => other.name),
      ),
    );

  const masker = await maskerFor(runtime, repositoryId);
  const signal = AbortSignal.timeout(TRIAL_MS);
  const ignore = (): void => {};
  const site = { runtime, repository, base: commit, signal, log: ignore, onProgress: ignore };
  try {
    const result = await withTrialWorkplace(site, ({ sandbox, commands }) =>
      tool.run(input, { sandbox, commands, signal, onOutput: ignore }),
    );
    return masker.maskDeep({ ok: !result.isError, output: result.output, data: result.data ?? null });
  } catch (error) {
    if (signal.aborted)
      throw new Refusal("unavailable", `The tool did not end within ${TRIAL_MS / 60_000} minutes.`);
    if (error instanceof AgentFailure || error instanceof SandboxStartError)
      throw new Refusal("unavailable", masker.mask(error.message));
    throw error;
  }
}
