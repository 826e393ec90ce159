import { setTimeout as sleep } from "node:timers/promises";
import { memberIdOf } from "@rbs/protocol";
import { claimAgent, type Lease, listenForSignals, releaseLease } from "@rbs/store";
import { allFeatures } from "../agents/all-features.ts";
import type { Runtime } from "../runtime.ts";
import { resumeWithinBudget, tidyAfterWorkers } from "./housekeeping.ts";
import { startJobs } from "./jobs.ts";
import { Presence } from "./presence.ts";
import { coalesced, repeat } from "./repeat.ts";
import { Tenure } from "./tenure.ts";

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
  const tenures = new Set<Tenure>();
  const byAgent = new Map<string, Tenure>();
  let stopping = false;
  let claiming = false;
  let claims = 0;

  function take(lease: Lease): void {
    const tenure = new Tenure(runtime, lease);
    byAgent.get(keyOf(lease))?.drop();
    byAgent.set(keyOf(lease), tenure);
    tenures.add(tenure);
    void tenure.done.then(() => {
      tenures.delete(tenure);
      if (byAgent.get(keyOf(lease)) === tenure) byAgent.delete(keyOf(lease));
      void claim();
    });
  }

  const claim = coalesced(logger, async () => {
    while (!stopping) {
      const busy = [...tenures].filter(({ idle }) => !idle).length;
      if (busy >= settings.workerAgents) return;
      claiming = true;
      const lease = await claimAgent(db, runtime.id).finally(() => {
        claiming = false;
        claims++;
      });
      if (!lease) return;
      take(lease);
      if (tenures.size > settings.workerAgents)
        [...tenures].find(({ idle, draining }) => idle && !draining)?.drain();
    }
  });

  /** Drops the runs whose lease is gone, and frees the leases that have no run. */
  async function beat(): Promise<void> {
    const [before, claimsBefore] = [[...tenures], claims];
    const held = await presence.beat();
    const isSame = (a: Lease, b: Lease): boolean => keyOf(a) === keyOf(b) && a.fence === b.fence;
    for (const tenure of before) if (!held.some((lease) => isSame(lease, tenure.lease))) tenure.drop();
    if (claiming || claims !== claimsBefore) return;
    const unrun = held.filter((lease) => ![...tenures].some((tenure) => isSame(lease, tenure.lease)));
    for (const lease of unrun) await releaseLease(db, lease);
  }

  const presence = await Presence.join(runtime, { capacity: settings.workerAgents, shared });
  const signals = await listenForSignals(db, ["agent", "queue", "rateLimit"]);
  signals.on("agent", (signal) => {
    const tenure = byAgent.get(keyOf(signal));
    tenure?.hear(signal);
    if (signal.state === "working" && !tenure) void claim();
  });
  signals.on("queue", () => void claim());
  signals.on("rateLimit", ({ untilMs }) => runtime.model.pauseUntil(untilMs));
  signals.on("reconnected", () => {
    for (const tenure of tenures) tenure.recheck().catch(() => {});
  });
  const jobs = shared ? await startJobs(runtime, (pool) => presence.setJobPool(pool)) : undefined;

  const beatMs = Math.min(2000, settings.leaseSeconds * 200);
  const stopBeating = repeat(logger, beatMs, beat);
  const chores = [
    repeat(logger, POLL_MS, claim),
    repeat(logger, Math.min(POLL_MS / 2, beatMs), () => tidyAfterWorkers(runtime)),
    ...(shared ? [repeat(logger, HOUSEKEEPING_MS, () => resumeWithinBudget(runtime))] : []),
    ...(shared ? allFeatures().flatMap(({ periodic }) => periodic ?? []) : []).map(({ everyMs, run }) =>
      repeat(logger, everyMs, () => run(runtime)),
    ),
  ];

  const hurry = new AbortController();
  let stopped: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    stopping = true;
    const impatience = new Promise((resolve) => hurry.signal.addEventListener("abort", resolve));
    const background = Promise.all([jobs?.stop(), ...chores.map((stop) => stop())]);
    await claim();
    for (const tenure of tenures) tenure.drain();
    const handedOver = Promise.all([...tenures].map(({ done }) => done));
    await Promise.race([handedOver, impatience]);
    for (const tenure of tenures) tenure.drop();
    await handedOver;
    await Promise.race([background, impatience.then(() => sleep(2000, undefined, { ref: false }))]);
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
  for (const feature of allFeatures()) await feature.finishPrivateWork?.(runtime, sessionId);
}
