import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, type Script } from "@rbs/agent/testing";
import { createCliToken, serveApi } from "@rbs/api";
import { Client } from "@rbs/api/testing";
import { saveProvider } from "@rbs/features/models";
import { type Harness, until } from "@rbs/features/testing";
import { type Measurement, median, percentile } from "./measurement.ts";
import { pathOf, sourceFiles } from "./support/files.ts";
import { mustBeDone, withTeam } from "./support/team.ts";

const AGENTS = 500;
const WATCHED = 25;
const DELTAS_PER_SECOND = 30;
/** Each agent has a clone and a sandbox, and a small repository keeps their start short. */
const FILES = 5;
const STEPS = 60;
const ROUNDS = 3;

interface EndlessModel {
  url: string;
  ask(message: "start" | "count"): Promise<{ open: number; sent: number }>;
  close(): void;
}

async function forkEndlessModel(): Promise<EndlessModel> {
  const child = fork(join(import.meta.dirname, "streaming/endless-model.ts"), [String(DELTAS_PER_SECOND)]);
  const [{ port }] = await once(child, "message");
  return {
    url: `http://127.0.0.1:${port}`,
    async ask(message) {
      child.send(message);
      return (await once(child, "message"))[0];
    },
    close: () => child.disconnect(),
  };
}

/** Watches sessions as a browser does, and notes how long after it was due each delta arrives. */
async function watch(
  { runtime }: Harness,
  sessionIds: string[],
  lateness: number[],
): Promise<() => Promise<void>> {
  const server = createServer();
  const api = await serveApi(server, { runtime, env: {} });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const authorization = `Bearer ${await createCliToken(runtime, "viewer")}`;
  const client = new Client(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, { authorization });
  for (const sessionId of sessionIds) {
    const socket = await client.connect();
    socket.on("live", ({ text }) => {
      for (const [dueAt] of text.matchAll(/\d{13}/g)) lateness.push(Date.now() - Number(dueAt));
    });
    await socket.emitWithAck("subscribe", { sessionId, after: 0 });
  }
  return async () => {
    await api.close();
    server.close().closeAllConnections();
  };
}

/** Starting hundreds of sessions in a row leaves a backlog of indexing and counting, which is no cost of streaming. */
async function followersAtRest({ db }: Harness): Promise<void> {
  const recent = "SELECT FROM log_cursors WHERE advanced_at > now() - interval '6 s' LIMIT 1";
  await until(async () => (await db.pool.query(recent)).rowCount === 0, 600_000);
}

export default async function streaming(): Promise<Measurement[]> {
  const arrivals: number[] = [];
  const script: Script = ({ turn }) => {
    arrivals[turn] = performance.now();
    return turn > STEPS
      ? "Done."
      : call("write_file", { path: pathOf(turn % FILES), content: `// ${turn}\n` });
  };
  const limit = String(AGENTS + 10);
  const env = {
    RBS_WORKER_AGENTS: limit,
    RBS_MODEL_CONCURRENCY: limit,
    RBS_SUMMARY_MODEL: "none",
    // The streams stay silent until the last has begun.
    RBS_MODEL_STALL_SECONDS: "3600",
  };
  const model = await forkEndlessModel();

  return withTeam({ script, files: sourceFiles(FILES), env }, async (team) => {
    /** Steps a second, of a session whose model answers at once. The first step, which starts the sandbox, is left out. */
    async function stepRate(): Promise<number> {
      const rates: number[] = [];
      while (rates.length < ROUNDS) {
        mustBeDone(await team.run("Edit"));
        rates.push((STEPS * 1000) / ((arrivals[STEPS + 1] ?? Number.NaN) - (arrivals[1] ?? Number.NaN)));
      }
      return median(rates);
    }

    const provider = {
      name: "endless",
      kind: "anthropic",
      baseUrl: model.url,
      key: "a-dummy-key-for-the-endless-model",
    } as const;
    await saveProvider(team.runtime, { ...provider, skipCheck: true });
    await stepRate();
    const quiet = await stepRate();

    const ids: string[] = [];
    const talk = (): Promise<string> => team.start("Talk", { model: "endless:claude-sonnet-4-5" });
    while (ids.length < AGENTS) ids.push(...(await Promise.all(Array.from({ length: 5 }, talk))));
    await until(async () => (await model.ask("count")).open === AGENTS, 600_000);
    await followersAtRest(team);
    const lateness: number[] = [];
    const stopWatching = await watch(team, ids.slice(0, WATCHED), lateness);
    await model.ask("start");
    await until(() => lateness.length > 0);
    await sleep(2000);

    lateness.length = 0;
    const [before, start] = [await model.ask("count"), performance.now()];
    const loaded = await stepRate();
    const [after, seconds] = [await model.ask("count"), (performance.now() - start) / 1000];
    await stopWatching();
    if (after.open !== AGENTS) throw new Error(`Only ${after.open} of ${AGENTS} streams lasted.`);
    const perSecond = (count: number): string => (count / seconds).toFixed(0);
    return [
      {
        name: `A session's step rate while ${AGENTS} agents stream, against a quiet worker`,
        value: loaded / quiet,
        target: { atLeast: 0.7 },
        detail: `${loaded.toFixed(1)} against ${quiet.toFixed(1)} steps a second, beside ${perSecond(after.sent - before.sent)} deltas a second`,
      },
      {
        name: `From the model to a client, for each delta of ${WATCHED} watched sessions among them (p95)`,
        value: percentile(lateness, 0.95),
        unit: "ms",
        target: { atMost: 250 },
        detail: `median ${median(lateness)} ms; ${perSecond(lateness.length)} of ${WATCHED * DELTAS_PER_SECOND} deltas a second arrived`,
      },
    ];
  }).finally(() => model.close());
}
