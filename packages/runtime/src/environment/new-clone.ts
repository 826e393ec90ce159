import { join } from "node:path";
import { AgentFailure } from "@rbs/agent";
import type { Checkout, SessionRepository } from "@rbs/git";
import { messageOf } from "@rbs/protocol";
import { SandboxDiedError } from "@rbs/sandbox";
import { newId } from "../process/ids.ts";
import type { Clone } from "./clone.ts";
import { removeFolder } from "./folders.ts";
import { reportCachedSetup } from "./prepare.ts";
import { runSetup } from "./run-setup.ts";
import { packSetup, unpackSetup } from "./setup-archive.ts";
import { setupCacheOf } from "./setup-cache.ts";
import { findCachedSetup, type SetupKeys, setupKeysAt } from "./setup-lookup.ts";
import type { EnvironmentSpec } from "./spec.ts";

export interface SetUp {
  checkout: Checkout;
  problem: string | null;
}

/**
 * Makes the clone at `head`, set up. The set-up first sees only files that no agent has changed, so that agents'
 * code meets neither its secrets nor another session's cache. It runs again if `head` has other lock files.
 */
export async function setUpNewClone(
  spec: EnvironmentSpec,
  clone: Clone,
  git: SessionRepository,
  head: string,
  atHead: SetupKeys,
  create: (commit: string) => Promise<Checkout>,
): Promise<SetUp> {
  const { firstCommit, options } = spec;
  const atBase = head === firstCommit ? atHead : await setupKeysAt(spec, clone, git, firstCommit);
  const isAsAtBase = atHead.digest === atBase.digest;

  let made: Checkout | undefined;
  const checkoutAt = async (commit: string): Promise<Checkout> => {
    made ??= await create(commit);
    if (made.head !== commit) await made.moveTo(git, commit);
    return made;
  };
  const ran = async (commit: string, on: "base" | "changes"): Promise<SetUp> => {
    const checkout = await checkoutAt(commit);
    const problem = await runSetup(spec, clone, on);
    await checkout.undoSetup();
    return { checkout, problem };
  };
  const onBaseSpec = isAsAtBase ? spec : { ...spec, onSetupCached: undefined };
  const onBase = async (): Promise<SetUp> => {
    const run = (): Promise<SetUp> => ran(firstCommit, "base");
    const setUp = await cachedOr(run, onBaseSpec, clone, atBase, () => checkoutAt(head));
    if (setUp.problem && !options.untrustedCode) throw new AgentFailure(setUp.problem);
    return { ...setUp, checkout: await checkoutAt(head) };
  };
  if (isAsAtBase) return onBase();
  const onChanges = (): Promise<SetUp> => onBase().then(() => ran(head, "changes"));
  return cachedOr(onChanges, spec, clone, atHead, () => checkoutAt(head));
}

/** Restores an entry of one of the keys. Otherwise runs, and stores the outcome under the last of them. */
async function cachedOr(
  run: () => Promise<SetUp>,
  spec: EnvironmentSpec,
  clone: Clone,
  wanted: SetupKeys,
  checkOut: () => Promise<Checkout>,
): Promise<SetUp> {
  const { runtime, options, signal } = spec;
  const ownKey = wanted.keys.at(-1);
  if (!ownKey) return run();
  const cache = setupCacheOf(runtime);

  /** The cache only saves time, so its faults fail nothing. */
  const tolerate = (error: unknown): null => {
    signal.throwIfAborted();
    if (error instanceof SandboxDiedError) throw error;
    spec.log({
      type: "notice",
      level: "warning",
      text: `The set-up cache was not used. ${messageOf(error)}`,
    });
    return null;
  };
  const restore = async (): Promise<SetUp | null> => {
    const cached = await findCachedSetup(spec, wanted);
    if (!cached) return null;
    spec.onSetupCached?.();
    const checkout = await checkOut();
    const start = performance.now();
    if ((await unpackSetup(spec, clone, cached.folder).catch(tolerate)) === null)
      return removeFolder(cached.folder).then(() => null);
    await checkout.undoSetup();
    reportCachedSetup(spec, start);
    return { checkout, problem: null };
  };
  const runAndStore = async (): Promise<SetUp> => {
    const setUp = await run();
    if (setUp.problem) return setUp;
    const staging = join(clone.folder, newId());
    await packSetup(spec, clone, staging)
      .then(() => cache.add(ownKey, staging))
      .catch(tolerate);
    await removeFolder(staging);
    return setUp;
  };

  const restored = await restore();
  if (restored || options.untrustedCode) return restored ?? run();
  return cache.afterFirst(ownKey, signal, async () => (await restore()) ?? runAndStore());
}
