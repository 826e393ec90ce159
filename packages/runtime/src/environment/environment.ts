import { join } from "node:path";
import { AgentFailure, BackgroundCommands, cleanText } from "@rbs/agent";
import { Checkout, GitError } from "@rbs/git";
import {
  type Mount,
  type Sandbox,
  type SandboxProvider,
  type SandboxSpec,
  SandboxStartError,
} from "@rbs/sandbox";
import { type Grants, grantsFor } from "../secrets/grants.ts";
import { type Clone, withSideSandbox } from "./clone.ts";
import { takeFileNotices } from "./file-notices.ts";
import { discardClone, makeCloneFolders, newCloneFolder } from "./folders.ts";
import { environmentHooks, featureMounts } from "./hooks.ts";
import { fillLinked, LINKED_ROOT, linkedRepositories } from "./linked.ts";
import { type SetUp, setUpNewClone } from "./new-clone.ts";
import { reportCachedSetup, reportPhase, runLogged, type TimeLimit } from "./prepare.ts";
import type { ReadyClone } from "./ready-clone.ts";
import { agentNetwork, cloneMounts, commonSpec } from "./sandbox-spec.ts";
import { findCachedSetup, setupKeysAt } from "./setup-lookup.ts";
import { type EnvironmentSpec, providerFor } from "./spec.ts";

const START_LIMIT: TimeLimit = {
  minutes: 5,
  advice: "A start command must end: put a server in the background with &.",
};

export interface Environment {
  sandbox: Sandbox;
  checkout: Checkout;
  clone: Clone;
  commands: BackgroundCommands;
  readOnly: boolean;
  /** A failed set-up or start command that the agent may work on despite. A check must not pass with one. */
  problem: string | null;
  close(): Promise<void>;
}

function agentSpec(
  spec: EnvironmentSpec,
  mounts: Mount[],
  { roleVariables, registryLogins }: Grants,
): SandboxSpec {
  return { ...commonSpec(spec), mounts, network: agentNetwork(spec), env: roleVariables, registryLogins };
}

function takeReadyClone(spec: EnvironmentSpec, setupId: string): ReadyClone | undefined {
  for (const feature of environmentHooks(spec)) {
    const ready = feature.takeReadyClone?.(spec, setupId);
    if (ready) return ready;
  }
  return undefined;
}

/** A new sandbox holding a new clone at `head`, set up and started. */
export async function openEnvironment(
  spec: EnvironmentSpec,
  head: string,
  readOnly: boolean,
): Promise<Environment> {
  const { runtime, repository, base, branch } = spec;
  const [provider, source, grants, linked] = await Promise.all([
    providerFor(runtime, spec.options),
    spec.source(),
    grantsFor(spec),
    linkedRepositories(spec),
  ]);
  // The mirror holds every commit, and so a case's judge and its accepted result.
  const sharesFolders = provider.sharesFolders && spec.options.trial !== "case";
  const objectsFolder = sharesFolders ? source.objectsFolder : null;
  const { setupCommand, services } = repository.settings;
  const keys = setupCommand ? await setupKeysAt(spec, { provider, grants }, source.git, head) : null;
  const cached = keys && (await findCachedSetup(spec, keys));
  // A service could still fail to start.
  if (cached && services.length === 0) spec.onSetupCached?.();
  const ready = cached && sharesFolders ? takeReadyClone(spec, cached.id) : undefined;
  const folder = ready?.folder ?? newCloneFolder(runtime);
  const linkedMounts =
    linked.length > 0 ? [{ source: join(folder, "repos"), target: LINKED_ROOT, readOnly: true }] : [];
  let owner: Sandbox | undefined;
  const close = async (): Promise<void> => {
    await owner?.close();
    await discardClone(runtime, folder);
  };

  try {
    await makeCloneFolders(folder, linked.length > 0 ? ["repos"] : []);
    const mounts = [
      ...cloneMounts(folder, objectsFolder, readOnly),
      ...linkedMounts,
      ...featureMounts(spec, folder, readOnly),
    ];
    const news: string[] = [];
    const onServiceExit = (report: string): void => {
      const text = cleanText(report);
      spec.log({ type: "notice", level: "warning", text });
      news.push(text);
    };
    owner = await startWithServices(spec, provider, { ...agentSpec(spec, mounts, grants), onServiceExit });
    const state = {
      tryBase: async (other: EnvironmentSpec) =>
        (await openEnvironment(other, other.firstCommit, false)).close(),
      setUpFor: keys && { digest: keys.digest, commit: head },
      news,
      unsaved: false,
      ranCommands: false,
      problemsTold: new Set<string>(),
    };
    const clone: Clone = { folder, objectsFolder, provider, owner, grants, linkedMounts, ...state };
    spec.log({ type: "sandbox.started", backend: owner.backend });

    if (linked.length > 0) {
      const writable = linkedMounts.map((mount) => ({ ...mount, readOnly: false }));
      await withSideSandbox(spec, clone, { mounts: writable }, (side) => fillLinked(spec, side, linked));
    }
    const fill = async (sandbox: Sandbox): Promise<SetUp> => {
      const create = (commit: string): Promise<Checkout> =>
        Checkout.create({ sandbox, repository: source.git, head: commit, base, branch, sharesFolders });
      for (const feature of environmentHooks(spec)) await feature.prepareSandbox?.(spec, sandbox);
      if (ready) {
        spec.onSetupCached?.();
        const start = performance.now();
        const checkout = ready.checkout.in(sandbox);
        await checkout.handOver(source.git, { head, base, branch });
        reportCachedSetup(spec, start);
        return { checkout, problem: null };
      }
      if (keys) return setUpNewClone(spec, clone, source.git, head, keys, create);
      const checkout = await create(head);
      for (const feature of environmentHooks(spec)) await feature.addDependencies?.(spec, clone, checkout);
      return { checkout, problem: null };
    };
    const filled = await (readOnly ? withSideSandbox(spec, clone, {}, fill) : fill(owner));
    const checkout = filled.checkout.in(owner);
    const environment = {
      sandbox: owner,
      checkout,
      clone,
      commands: new BackgroundCommands(),
      readOnly,
      close,
    };

    const problems = [filled.problem, await runStartCommand(spec, environment)].filter(
      (text) => text !== null,
    );
    // What an agent or a fork has broken, an agent must be able to look at.
    if (problems[0] && head === spec.firstCommit && !spec.options.untrustedCode)
      throw new AgentFailure(problems[0]);
    clone.news.push(...problems);
    for (const { text } of takeFileNotices(environment)) {
      spec.log({ type: "notice", level: "warning", text });
      clone.news.push(text);
    }
    if (setupCommand && sharesFolders) for (const feature of environmentHooks(spec)) feature.onSetUp?.(spec);
    return { ...environment, problem: problems[0] ?? null };
  } catch (error) {
    await close();
    // It only saves time, so if it was damaged while it waited, a new one is made.
    if (ready && error instanceof GitError) return openEnvironment(spec, head, readOnly);
    throw error;
  }
}

async function startWithServices(
  spec: EnvironmentSpec,
  provider: SandboxProvider,
  sandboxSpec: SandboxSpec,
): Promise<Sandbox> {
  const { services } = spec.repository.settings;
  if (services.length === 0) return provider.start(sandboxSpec);
  const start = performance.now();
  const report = (ok: boolean, output: string): string | null =>
    reportPhase(spec, "service", services.map(({ name, image }) => `${name} (${image})`).join(", "), {
      ok,
      output,
      durationMs: Math.round(performance.now() - start),
    });
  try {
    const sandbox = await provider.start({ ...sandboxSpec, services });
    report(true, "");
    return sandbox;
  } catch (error) {
    if (!(error instanceof SandboxStartError)) throw error;
    // Any other fault is the backend's, and worth another try.
    const { message } = error;
    if (!/\bservices?\b/.test(message) && !services.some(({ image }) => message.includes(image))) throw error;
    throw new AgentFailure(report(false, cleanText(message)) ?? message);
  }
}

async function runStartCommand(
  spec: EnvironmentSpec,
  { sandbox, checkout, readOnly }: Omit<Environment, "problem">,
): Promise<string | null> {
  const { startCommand } = spec.repository.settings;
  if (!startCommand) return null;
  const problem = reportPhase(
    spec,
    "start",
    startCommand,
    await runLogged(spec, sandbox, startCommand, START_LIMIT),
  );
  // A server's data and log files are no part of the agent's work.
  if (!readOnly) await checkout.undoSetup();
  return problem;
}

/** A subagent's own sandbox, on its parent's clone and beside its parent's servers. */
export async function joinEnvironment(
  parent: Environment,
  spec: EnvironmentSpec,
  readOnly: boolean,
): Promise<Environment> {
  const { clone } = parent;
  const mounts = [
    ...cloneMounts(clone.folder, clone.objectsFolder, readOnly),
    ...clone.linkedMounts,
    ...featureMounts(spec, clone.folder, readOnly),
  ];
  const sandbox = await clone.provider.start({
    ...agentSpec(spec, mounts, clone.grants),
    parent: parent.sandbox,
  });
  spec.log({ type: "sandbox.started", backend: sandbox.backend });
  return {
    ...parent,
    sandbox,
    checkout: parent.checkout.in(sandbox),
    commands: new BackgroundCommands(),
    readOnly,
    close: () => sandbox.close(),
  };
}
