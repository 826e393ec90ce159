import { AgentFailure } from "@rbs/agent";
import { type CommandLog, runLogged } from "./prepare.ts";
import type { Site } from "./site.ts";
import { openWorkplace, type Workplace } from "./workplace.ts";

/** Runs a check in a fresh sandbox. The files under test may be what breaks the set-up, so that is a failed check too. */
export async function checkCommit(site: Site, commit: string, command: string): Promise<CommandLog> {
  const failed = (output: string): CommandLog => ({ ok: false, output, durationMs: 0 });
  let workplace: Workplace | undefined;
  try {
    workplace = await openWorkplace(site, commit, false);
    return workplace.problem ? failed(workplace.problem) : await runLogged(site, workplace.sandbox, command);
  } catch (error) {
    if (error instanceof AgentFailure) return failed(error.message);
    throw error;
  } finally {
    await workplace?.close();
  }
}
