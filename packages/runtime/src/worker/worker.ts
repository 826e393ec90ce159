import { setTimeout as sleep } from "node:timers/promises";
import { memberIdOf } from "@rbs/protocol";
import { claimAgent, claimForVisit, type Lease, listenForSignals, releaseLease } from "@rbs/store";
import { featuresOf } from "../context/feature.ts";
import { coalesced, repeat } from "../process/repeat.ts";
import type { Runtime } from "../process/runtime.ts";
import { joinWorkersKey } from "../secrets/shared-key.ts";
import { startFollowers } from "./followers.ts";
import { resumeWithinBudget, tidyAfterWorkers } from "./housekeeping.ts";
import { startJobs } from "./jobs.ts";
import { LeaseHolder } from "./lease-holder.ts";
import { Presence } from "./presence.ts";
import { hostVisits } from "./visits.ts";

export interface WorkerOptions {
  /** False takes only the sessions reserved for this process, and no background job. */
  shared?: boolean;
}

export interface Worker {
  id: string;
  /** Hands each agent over at the end of its step, or after `graceMs` wherever it is. Calling again may shorten the wait. */
  stop(options?: { graceMs?: number }): Promise<void>;
}

const POLL_MS = 1000;
const HOUSEKEEPING_MS = 15_000;
const DEFAULT_GRACE_MS = 120_000;

function keyOf({ sessionId, agentId }: Pick<Lease, "sessionId" | "agentId">): string {
  return `${sessionId}/${memberIdOf(agentId)}`;
}

export async function startWorker(runtime: Runtime, { shared = true }: WorkerOptions = {}): Promise<Worker> {
  const { db, settings, logger } = runtime;
  if (shared) await joinWorkersKey(runtime);
  const holders = new Set<LeaseHolder>();
  const byAgent = new Map<string, LeaseHolder>();
  let stopping = false;
  let claiming = 0;
  let claims = 0;

  function take(lease: Lease, mayRun = true): void {
    const holder = new LeaseHolder(runtime, lease, mayRun);
    byAgent.get(keyOf(lease))?.drop();
    byAgent.set(keyOf(lease), holder);
    holders.add(holder);
    void holder.done.then(() => {
      holders.delete(holder);
      if (byAgent.get(keyOf(lease)) === holder) byAgent.delete(keyOf(lease));
      void claim();
    });
  }

  function counted<Claim>(attempt: Promise<Claim>): Promise<Claim> {
    claiming++;
    return attempt.finally(() => {
      claiming--;
      claims++;
    });
  }

  hostVisits(runtime, {
    visitsOf: (agent) => byAgent.get(keyOf(agent))?.visits,
    async claim(agent) {
      const claimed = stopping ? null : await counted(claimForVisit(db, runtime.id, agent));
      if (claimed) take(claimed.lease, claimed.mayRun);
      if (stopping) byAgent.get(keyOf(agent))?.drain();
    },
  });

  const claim = coalesced(logger, async () => {
    while (!stopping) {
      const busy = [...holders].filter(({ idle }) => !idle).length;
      if (busy >= settings.workerAgents) return;
      const lease = await counted(claimAgent(db, runtime.id));
      if (!lease) return;
      take(lease);
      if (holders.size > settings.workerAgents)
        [...holders].find(({ idle, draining }) => idle && !draining)?.drain();
    }
  });

  /** Drops the runs whose lease is gone, and frees the leases that have no run. */
  async function beat(): Promise<void> {
    const [before, claimsBefore] = [[...holders], claims];
    const held = await presence.beat();
    const idOf = (lease: Lease): string => `${keyOf(lease)}/${lease.fence}`;
    const stillHeld = new Set(held.map(idOf));
    for (const holder of before) if (!stillHeld.has(idOf(holder.lease))) holder.drop();
    if (claiming > 0 || claims !== claimsBefore) return;
    const running = new Set([...holders].map(({ lease }) => idOf(lease)));
    for (const lease of held) if (!running.has(idOf(lease))) await releaseLease(db, lease);
  }

  const presence = await Presence.join(runtime, { capacity: settings.workerAgents, shared });
  const signals = await listenForSignals(db, [
    "agent",
    "queue",
    "rateLimit",
    "web",
    ...(shared ? ["log" as const] : []),
  ]);
  signals.on("agent", (signal) => {
    const holder = byAgent.get(keyOf(signal));
    holder?.hear(signal);
    if ((signal.state === "working" || signal.hasEdits) && !holder) void claim();
  });
  signals.on("queue", () => void claim());
  signals.on("rateLimit", ({ untilMs }) => runtime.model.pauseUntil(untilMs));
  signals.on("reconnected", () => {
    for (const holder of holders) holder.recheck().catch(() => {});
  });
  const jobs = shared ? await startJobs(runtime, (pool) => presence.setJobPool(pool)) : undefined;
  const companions = featuresOf(runtime).map((feature) => feature.besideWorker?.(runtime, signals));

  const beatMs = Math.min(2000, settings.leaseSeconds * 200);
  const stopBeating = repeat(logger, beatMs, beat);
  const sweep = { at: 0 };
  const loops = [
    repeat(logger, POLL_MS, claim),
    repeat(logger, Math.min(POLL_MS / 2, beatMs), () => tidyAfterWorkers(runtime, sweep)),
    ...(shared ? [startFollowers(runtime, signals)] : []),
    ...(shared ? [repeat(logger, HOUSEKEEPING_MS, () => resumeWithinBudget(runtime))] : []),
    ...(shared ? featuresOf(runtime).flatMap(({ periodic }) => periodic ?? []) : []).map(({ everyMs, run }) =>
      repeat(logger, everyMs, () => run(runtime)),
    ),
  ];

  const hurry = new AbortController();
  let stopped: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    stopping = true;
    const impatience = new Promise((resolve) => hurry.signal.addEventListener("abort", resolve));
    const background = Promise.all([jobs?.stop(), ...loops.map((stop) => stop())]);
    await claim();
    for (const holder of holders) holder.drain();
    const handedOver = Promise.all([...holders].map(({ done }) => done));
    await Promise.race([handedOver, impatience]);
    for (const holder of holders) holder.drop();
    await handedOver;
    await Promise.race([background, impatience.then(() => sleep(2000, undefined, { ref: false }))]);
    jobs?.abandon();
    await Promise.all(companions.map((stop) => stop?.()));
    await stopBeating();
    await signals.close();
    await presence.leave();
  }

  return {
    id: runtime.id,
    async stop({ graceMs = DEFAULT_GRACE_MS } = {}) {
      stopped ??= shutDown();
      const timer = setTimeout(() => hurry.abort(), graceMs);
      await stopped.finally(() => clearTimeout(timer));
    },
  };
}

/** Does for one session what a shared worker's background jobs would have done. */
export async function finishPrivateWork(runtime: Runtime, sessionId: string): Promise<void> {
  await Promise.allSettled([runtime.caches.pushes.get(sessionId)]);
  for (const feature of featuresOf(runtime)) await feature.finishPrivateWork?.(runtime, sessionId);
}
