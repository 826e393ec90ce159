import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectToCluster, waitForExit } from "../database/cluster.ts";
import { clusterUrl, serverPid } from "../database/cluster-files.ts";

/** `crash` skips the shutdown checkpoint, so the next start has to recover. */
type StopMode = "clean" | "crash";

export interface TestCluster {
  /** Stays the same across restarts. Pass it to `openDatabase`, which migrates it. */
  url: string;
  start(): Promise<void>;
  stop(mode?: StopMode): Promise<void>;
  restart(mode?: StopMode): Promise<void>;
  /** Stops it and deletes its files. */
  close(): Promise<void>;
}

/** A running cluster that nobody else uses, for tests that take Postgres away. A durable one syncs to disk. */
export async function createTestCluster({ durable = false } = {}): Promise<TestCluster> {
  const folder = await mkdtemp(join(tmpdir(), "rbs-cluster-"));

  function signal(name: NodeJS.Signals): number | undefined {
    const pid = serverPid(folder);
    if (pid) process.kill(pid, name);
    return pid;
  }
  function stopAtExit(): void {
    signal("SIGQUIT");
  }
  async function start(): Promise<void> {
    await (await connectToCluster({ folder, throwAway: !durable })).end();
  }
  async function stop(mode: StopMode = "clean"): Promise<void> {
    const pid = signal(mode === "crash" ? "SIGQUIT" : "SIGINT");
    if (pid) await waitForExit(folder, pid);
  }

  process.once("exit", stopAtExit);
  await start();
  return {
    url: clusterUrl(folder),
    start,
    stop,
    restart: (mode) => stop(mode).then(start),
    async close() {
      await stop("crash");
      process.off("exit", stopAtExit);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
