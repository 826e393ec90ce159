import type { Checkpoint } from "@rbs/git";
import type { Person } from "@rbs/protocol";
import {
  type AgentContext,
  type Clone,
  type Environment,
  type EnvironmentSpec,
  inputTest,
  runSetup,
  setupInputs,
  specFor,
} from "@rbs/runtime";
import { environmentState } from "./state.ts";

const SUBMODULE_CHANGE = /^[+-]Subproject commit /m;

/** Spares a look at the whole tree after a checkpoint that touches nothing of the set-up's. */
export function noteCheckpoint(
  { setUpFor }: Clone,
  command: string,
  { parent, commit, files, patch }: Checkpoint,
): void {
  if (setUpFor?.commit !== parent || SUBMODULE_CHANGE.test(patch)) return;
  const isInput = inputTest(command);
  if (!files.some(({ path, oldPath }) => isInput(path) || isInput(oldPath ?? path))) setUpFor.commit = commit;
}

/** Runs the set-up again if an edit, a command or a merge has changed what it depends on. */
export async function setUpAfterChanges(agent: AgentContext, environment: Environment): Promise<void> {
  const { member } = agent;
  const { clone, checkout } = environment;
  const isCurrent = (): boolean => clone.setUpFor?.commit === checkout.head;
  if (isCurrent() && !clone.setUpFor?.inDoubt) return;
  await member.journal.commit();
  if (clone.setUpFor) clone.setUpFor.inDoubt = false;
  if (isCurrent()) return;
  const spec = specFor(agent.stateOf(environmentState).runtime, agent);
  const inputsNow = async (): ReturnType<typeof setupInputs> =>
    setupInputs((await spec.source()).git, checkout.head, spec.repository.settings.setupCommand);

  let inputs = await inputsNow();
  if (inputs.digest !== clone.setUpFor?.digest) {
    if (clone.heldBy) return tellOfDelay(agent, clone, clone.heldBy, inputs.digest);
    const running = runAgain(agent, environment, spec, inputs.lockFiles);
    const settingUp: Promise<void> = Promise.allSettled([clone.settingUp, running]).then(() => {
      if (clone.settingUp === settingUp) clone.settingUp = undefined;
    });
    clone.settingUp = settingUp;
    await running;
    inputs = await inputsNow();
  }
  clone.setUpFor = { digest: inputs.digest, commit: checkout.head };
}

async function runAgain(
  agent: AgentContext,
  environment: Environment,
  spec: EnvironmentSpec,
  lockFiles: string[],
): Promise<void> {
  const { clone, checkout } = environment;
  // Undoing the set-up's changes would also undo what a background command has written since the last call.
  await agent.checkpoint(environment);
  const before = checkout.head;
  const problem = await keepingLockFiles(environment, lockFiles, () => runSetup(spec, clone, "changes"));
  agent.live.end();
  await agent.checkpoint(environment);
  const updated = checkout.head === before ? "" : " It updated lock files, and those changes are kept.";
  clone.news.push(
    `A lock file or manifest changed, so the repository's set-up ran again. ${problem ?? `It succeeded.${updated}`}`,
  );
}

/** Undoing the set-up's changes would also undo what the person writes while it runs. */
function tellOfDelay(
  agent: AgentContext,
  { news, problemsTold }: Clone,
  { name }: Person,
  digest: string,
): void {
  const text = `A lock file or manifest changed. The repository's set-up runs again once ${name} has closed their terminal here.`;
  if (problemsTold.has(digest)) return;
  problemsTold.add(digest);
  news.push(text);
  agent.stage({ type: "notice", level: "warning", text });
}

async function keepingLockFiles(
  { sandbox, checkout, clone }: Environment,
  paths: string[],
  run: () => Promise<string | null>,
): Promise<string | null> {
  try {
    const problem = await run();
    const contents = problem ? [] : await Promise.all(paths.map((path) => sandbox.readFile(path)));
    await checkout.undoSetup();
    for (const [index, path] of paths.entries()) {
      const content = contents[index];
      if (content) await sandbox.writeFile(path, content);
    }
    return problem;
  } catch (error) {
    // A set-up that was cut short may have left its secrets in the files.
    await clone.owner.close();
    throw error;
  }
}
