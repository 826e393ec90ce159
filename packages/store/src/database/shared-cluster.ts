import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { type ClusterOptions, clusterPrograms, connectToCluster, waitForExit } from "./cluster.ts";
import { clusterUrl, serverPid } from "./cluster-files.ts";
import { errorCode } from "./errors.ts";

// Each user holds a shared advisory lock, which Postgres drops however that process ends.
// Whoever can take the lock exclusively is the last, and newcomers wait until the server has gone.
const LOCK = "hashtext('rbs'), hashtext('cluster')";
const STOP_IF_UNUSED = `do $$ begin
  if pg_try_advisory_lock(${LOCK}) then
    copy (select where false) to program 'kill -INT $(head -n 1 postmaster.pid)';
    perform pg_sleep(60);
  end if;
end $$`;
const MOST_JOINS = 10;
const REJOIN_MS = 200;
const UNSURE_WAIT_MS = 3000;

export interface ClusterUse {
  url: string;
  /** Stops the server if no other process uses it. */
  leave(): Promise<void>;
}

/** Uses the cluster in a folder together with other processes, and restarts it if it dies meanwhile. */
export async function joinCluster(given: ClusterOptions): Promise<ClusterUse> {
  const options = { ...given, folder: resolve(given.folder) };
  let leaving: Promise<void> | undefined;
  let membership: Promise<pg.Client | undefined> = Promise.resolve(watch(await register(options)));
  const url = clusterUrl(options.folder);
  const watchdog = startWatchdog(await clusterPrograms(options), url);

  function watch(client: pg.Client): pg.Client {
    return client.once("end", () => {
      if (!leaving) membership = rejoin();
    });
  }

  async function rejoin(): Promise<pg.Client | undefined> {
    await sleep(REJOIN_MS);
    while (!leaving) {
      const client = await register(options).catch(() => sleep(REJOIN_MS * 5, undefined));
      if (client) return watch(client);
    }
    return undefined;
  }

  async function leave(): Promise<void> {
    const client = await membership;
    if (client) await stopIfLast(client, options.folder);
    // A line dismisses the watchdog. Without a connection of our own, it leaves for us.
    watchdog.stdin?.end(client ? "\n" : "");
  }

  return { url, leave: () => (leaving ??= leave()) };
}

async function register(options: ClusterOptions): Promise<pg.Client> {
  for (let attempt = 1; ; attempt++) {
    const client = await connectToCluster(options);
    try {
      await client.query(`select pg_advisory_lock_shared(${LOCK})`);
      // A stopping server frees its last user's lock just before it ends the other connections.
      await client.query("select");
      return client;
    } catch (error) {
      await client.end();
      if (attempt === MOST_JOINS) throw error;
    }
  }
}

async function stopIfLast(client: pg.Client, folder: string): Promise<void> {
  const pid = serverPid(folder);
  try {
    await client.query(`select pg_advisory_unlock_shared(${LOCK})`);
    await client.query(STOP_IF_UNUSED);
  } catch (error) {
    const shuttingDown = errorCode(error) === "57P01";
    if (shuttingDown && pid) await waitForExit(folder, pid);
    // A stop can also show as another error, since it ends the program that asked for it too.
    else if (pid) await waitForExit(folder, pid, UNSURE_WAIT_MS).catch(() => {});
  } finally {
    await client.end();
  }
}

/** A shell that waits for our end of a pipe to close, and leaves in our place if we were killed. */
function startWatchdog(programs: string, url: string): ChildProcess {
  const script = 'read -r _ && exit; sleep 1; exec "$0" -X -c "$1" "$2"';
  const watchdog = spawn("/bin/sh", ["-c", script, join(programs, "psql"), STOP_IF_UNUSED, url], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watchdog.on("error", () => {}).unref();
  (watchdog.stdin as Socket).on("error", () => {}).unref();
  return watchdog;
}
