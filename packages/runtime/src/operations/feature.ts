import { removeOrphans } from "@rbs/store";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import { announce } from "./notify/announce.ts";
import { CHANNEL_JOB, deliverToChannel } from "./notify/channels.ts";
import { deliverPush, PUSH_JOB } from "./notify/push.ts";
import { totalsReader } from "./observe/counters.ts";
import { followLogs, wakeReaders } from "./observe/follow-logs.ts";
import { lifeLogReader } from "./observe/life-log.ts";
import { traceReader } from "./observe/traces.ts";
import { REAP_EVERY_MS, reapCaches } from "./tidy/caches.ts";
import { applyRetention } from "./tidy/retention.ts";
import { keepStartTree } from "./tidy/start-trees.ts";

const FOLLOW_EVERY_MS = 2000;
const HOUR_MS = 3_600_000;
const READERS = [totalsReader, lifeLogReader, traceReader];

export const operationsFeature: Feature = {
  name: "operations",
  async onNews(runtime, sessionId, event) {
    await wakeReaders(runtime, READERS, sessionId);
    if (event.type === "session.created" || event.type === "session.forked")
      await keepStartTree(runtime, sessionId);
    else await announce(runtime, sessionId, event);
  },
  jobs: { [CHANNEL_JOB]: deliverToChannel, [PUSH_JOB]: deliverPush },
  periodic: [
    // One loop each, so that a slow collector delays only the traces.
    ...READERS.map((reader) => ({
      everyMs: FOLLOW_EVERY_MS,
      run: (runtime: Runtime) => followLogs(runtime, reader),
    })),
    { everyMs: HOUR_MS, run: applyRetention },
    { everyMs: HOUR_MS, run: ({ db }) => removeOrphans(db) },
    { everyMs: REAP_EVERY_MS, run: reapCaches },
  ],
  async finishPrivateWork(runtime, sessionId) {
    await keepStartTree(runtime, sessionId);
    await wakeReaders(runtime, READERS, sessionId);
    for (const reader of READERS) await followLogs(runtime, reader, sessionId);
  },
};
