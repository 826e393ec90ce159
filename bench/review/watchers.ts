import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getSession, withSession } from "@rbs/store";
import { io, type Socket } from "socket.io-client";
import { type Measurement, percentile } from "../measurement.ts";
import { REPOSITORY, startInstallation } from "./installation.ts";

const CLIENTS = 100;
const WARM_UP = 100;
const EVENTS = 400;
const SESSION = "watched";
const EVENT = { type: "notice", agentId: "lead", level: "info", text: "x".repeat(500) } as const;

async function connect(url: string, extraHeaders: Record<string, string> = {}): Promise<Socket[]> {
  const sockets: Socket[] = [];
  while (sockets.length < CLIENTS) {
    const socket = io(url, { transports: ["websocket"], forceNew: true, reconnection: false, extraHeaders });
    await new Promise<void>((resolve, reject) =>
      socket.once("connect", resolve).once("connect_error", reject),
    );
    sockets.push(socket);
  }
  return sockets;
}

/** For each client, the time from the start of the write until it has the event. */
async function delays(sockets: Socket[], write: () => Promise<unknown>): Promise<number[]> {
  const arrivals = sockets.map(
    (socket) => new Promise<number>((resolve) => socket.once("events", () => resolve(performance.now()))),
  );
  const start = performance.now();
  await write();
  const times = (await Promise.all(arrivals)).map((at) => at - start);
  await sleep(5);
  return times;
}

export async function measureWatchers(): Promise<Measurement[]> {
  const { url, db, admin, close } = await startInstallation((history) =>
    history.addSession(SESSION, REPOSITORY, 500),
  );
  const relay = fork(join(import.meta.dirname, "bare-relay.ts"), [db.url]);
  const sockets: Socket[] = [];
  try {
    const [{ port }] = await once(relay, "message");
    await db.pool.query("CREATE TABLE bare (seq serial PRIMARY KEY, body text)");
    const cookie = (await admin.http.storageState()).cookies
      .map(({ name, value }) => `${name}=${value}`)
      .join("; ");
    const ours = await connect(url, { cookie, origin: url });
    const bare = await connect(`http://127.0.0.1:${port}`);
    sockets.push(...ours, ...bare);
    const { lastSeq } = await getSession(db, SESSION, []);
    for (const socket of ours) {
      const answer = await socket.emitWithAck("subscribe", { sessionId: SESSION, after: lastSeq });
      if (!answer.ok) throw new Error(answer.error.message);
    }

    // As an agent's journal writes.
    const append = (): Promise<unknown> =>
      withSession(db, SESSION, (tx) => tx.append(EVENT), { onlyAgents: ["lead"] });
    const insert = (): Promise<unknown> =>
      db.pool.query("INSERT INTO bare (body) VALUES ($1) RETURNING pg_notify('bare', body)", [
        JSON.stringify(EVENT),
      ]);
    const times: Record<"ours" | "bare", number[]> = { ours: [], bare: [] };
    for (let round = -WARM_UP; round < EVENTS; round++) {
      const pair = { ours: await delays(ours, append), bare: await delays(bare, insert) };
      if (round < 0) continue;
      times.ours.push(...pair.ours);
      times.bare.push(...pair.bare);
    }
    const at = (fraction: number): string =>
      `${percentile(times.ours, fraction).toFixed(1)} ms against ${percentile(times.bare, fraction).toFixed(1)} ms`;
    return [
      {
        name: "An event reaches 100 clients (p95), against a bare insert, notify and emit",
        value: percentile(times.ours, 0.95) / percentile(times.bare, 0.95),
        target: { atMost: 3 },
        detail: `${at(0.95)}; median ${at(0.5)}`,
      },
    ];
  } finally {
    for (const socket of sockets) socket.close();
    relay.disconnect();
    await once(relay, "exit");
    await close();
  }
}
