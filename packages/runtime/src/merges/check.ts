import { AgentFailure } from "@rbs/agent";
import type { SessionView } from "@rbs/protocol";
import type { AgentRun } from "../agents/agent-run.ts";
import { type CommandLog, runLogged } from "../environment/prepare.ts";
import { openWorkplace, type Workplace } from "../environment/workplace.ts";
import { startOf } from "../sessions/session-git.ts";

/** Runs the repository's check on a commit, in a fresh sandbox. Null when it has no check. */
export async function runCheck(
  lead: AgentRun,
  checkpoint: string,
  teammate: string | null,
): Promise<CommandLog | null> {
  const { member } = lead;
  const command = member.repository.settings.checkCommand;
  if (!command) return null;
  const site = member.siteFor(lead);
  let workplace: Workplace | undefined;
  let log: CommandLog;
  try {
    workplace = await openWorkplace(site, checkpoint, false);
    log = await runLogged(site, workplace.sandbox, command);
  } catch (error) {
    // The tree under test may be what breaks the set-up.
    if (!(error instanceof AgentFailure)) throw error;
    log = { ok: false, output: error.message, durationMs: 0 };
  } finally {
    lead.live.end();
    await workplace?.close();
  }
  lead.stage({ type: "check.ran", command, teammate, checkpoint, ...log });
  await member.journal.commit();
  return { ...log, output: member.masker.mask(log.output) };
}

/** Skips a tree that a merge has already had checked. */
export async function checkOwnResult(lead: AgentRun, session: SessionView): Promise<void> {
  const { head } = lead.member.view;
  if (head && head !== startOf(session).firstCommit && head !== session.check?.checkpoint)
    await runCheck(lead, head, null);
}
