export { renderMessage } from "./agents/inbox.ts";
export { builtinTools, inSandbox } from "./agents/toolset.ts";
export type { AgentContext } from "./context/agent-context.ts";
export { specFor } from "./context/agent-spec.ts";
export { answerFor, ruleAskedUnder, verdictOf } from "./context/ask.ts";
export type { CallContext, CheckOutcome, CheckRequest, Feature, RuntimeTool } from "./context/feature.ts";
export type { LiveFeed, LiveSource } from "./context/live.ts";
export { type Clone, withSideSandbox } from "./environment/clone.ts";
export { overLimit, watchDisk } from "./environment/disk.ts";
export { type Environment, openEnvironment } from "./environment/environment.ts";
export { removeFolder, workFolder } from "./environment/folders.ts";
export { isOpenToReadersOf, linkedRepositories } from "./environment/linked.ts";
export { type CommandLog, needsPreparing, runLogged } from "./environment/prepare.ts";
export { makeReadyClone, type ReadyClone } from "./environment/ready-clone.ts";
export { runSetup } from "./environment/run-setup.ts";
export { runScript, ScriptError } from "./environment/script.ts";
export { settledOrAborted, setupCacheOf } from "./environment/setup-cache.ts";
export { inputTest, setupInputs } from "./environment/setup-inputs.ts";
export { mayBePrivateRegistry } from "./environment/setup-network.ts";
export { type EnvironmentSpec, providerFor, sessionSpec } from "./environment/spec.ts";
export { listFiles } from "./merges/changed-files.ts";
export { editRefused } from "./merges/edits.ts";
export { openRuntime, type RuntimeOptions } from "./open-runtime.ts";
export { defaultModel, defaultsIn, pickModel } from "./process/default-model.ts";
export { newId, sha256 } from "./process/ids.ts";
export { repeat } from "./process/repeat.ts";
export { defineState, type Runtime, VERSION } from "./process/runtime.ts";
export { readSettings, type Settings } from "./process/settings.ts";
export { addRepository, listBranches, locateRepository } from "./repositories/add-repository.ts";
export { credentialsFor, githubNameOf } from "./repositories/credentials.ts";
export {
  currentWorkspace,
  repositoryWorkspace,
  sourcesAt,
  storedWorkspace,
  workspaceFrom,
} from "./repositories/definitions.ts";
export { checkAllowedGitUrls, isOnThisMachine, mirrorOf, refusingGitFaults } from "./repositories/mirrors.ts";
export { ownBranchName, resultBranchName } from "./result/branch-name.ts";
export type { MessageWriter } from "./result/commit-messages.ts";
export { commitDetails, type ResultContext } from "./result/commit-writer.ts";
export { changesOf, MEMORY_PATHS, sessionDiff, sessionPatch } from "./result/diff.ts";
export { publishOrThrow, publishResult } from "./result/publish.ts";
export { basesOf, eventsOfType, readResultLog } from "./result/result-log.ts";
export { checkSigningKey, signingFor } from "./result/signing.ts";
export {
  type BranchContext,
  branchContext,
  followBranch,
  hasMovedOn,
  lastSeenTip,
  queuePull,
} from "./result/standing.ts";
export { plainLine, SUBJECT_LENGTH, subjectOf, usableMessage } from "./result/wording.ts";
export { seal, tryUnseal, unseal } from "./secrets/cipher.ts";
export { listSecrets, saveRegistryLogin, saveSecret } from "./secrets/editing.ts";
export { grantsFor, roleSecretsFor } from "./secrets/grants.ts";
export { maskInLogs } from "./secrets/log-masking.ts";
export { maskerFor } from "./secrets/masking.ts";
export { requireWorkersKey, secretKeyProblem } from "./secrets/shared-key.ts";
export { fetchCommit, sessionGit, sessionGitFolder, startOf } from "./sessions/session-git.ts";
export { jobOf, type NewSession, startSession } from "./sessions/start-session.ts";
export { type StartingPoint, startingPoint } from "./sessions/starting-point.ts";
export * from "./steering/steering.ts";
export { answerRequest, askPerson, waitingDetail } from "./team/approvals.ts";
export {
  addTask as addBoardTask,
  claimTask,
  describeTask,
  updateTask as updateBoardTask,
} from "./team/board.ts";
export { briefingOf, memberLine, section, taskLine } from "./team/briefing.ts";
export { spendingStop } from "./team/budget.ts";
export { changeTeam } from "./team/change-team.ts";
export { controlTeam } from "./team/controls.ts";
export { deliver, recipientsOf, tell } from "./team/mailbox.ts";
export { spawn } from "./team/spawn.ts";
export {
  asAgent,
  asPerson,
  hasEnded,
  nameOf,
  requireAgent,
  requireTeammate,
  SYSTEM,
  setState,
  wake,
} from "./team/states.ts";
export { endAgent } from "./team/turns.ts";
export { defineRuntimeTool, FOR_LEAD, FOR_TEAM, FOR_TEAMMATES } from "./tools/define-runtime-tool.ts";
export { withPresence } from "./worker/presence.ts";
export { heldAgent, type Visit, type Visitor, visitAgent } from "./worker/visits.ts";
export { finishPrivateWork, startWorker, type Worker, type WorkerOptions } from "./worker/worker.ts";
