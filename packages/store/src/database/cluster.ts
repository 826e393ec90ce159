import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { clusterUrl, dataFolder, readIfPresent, removeStaleLocks, serverPid } from "./cluster-files.ts";
import { connect } from "./connection.ts";
import { DatabaseSetupError, errorCode, errorText } from "./errors.ts";
import { providePostgresPrograms } from "./programs.ts";

/** Recovery after a crash can take this long on a slow disk. */
const WAIT_MS = 120_000;
const POLL_MS = 10;
const MOST_STARTS = 8;
const LARGEST_LOG_BYTES = 10_000_000;
const ROOT = process.getuid?.() === 0;

export interface ClusterOptions {
  /** Holds `data` and `server.log`. */
  folder: string;
  /** Trades safety on power loss for speed. */
  throwAway?: boolean;
  onProgress?: (message: string) => void;
}

/** Connects to the cluster in a folder, after creating and starting it if need be. */
export async function connectToCluster(options: ClusterOptions): Promise<pg.Client> {
  const { folder } = options;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.chmodSync(folder, 0o700);
  if (!fs.existsSync(dataFolder(folder))) await createCluster(options);
  const url = clusterUrl(folder);
  const deadline = Date.now() + WAIT_MS;
  let server: ChildProcess | undefined;
  let starts = 0;
  for (;;) {
    try {
      return await connect(url);
    } catch (error) {
      if (Date.now() > deadline) throw failure(folder, `does not answer (${errorText(error)})`);
    }
    const starting = server && server.exitCode === null && server.signalCode === null;
    if (!starting && !serverPid(folder)) {
      if (starts === MOST_STARTS) throw failure(folder, "does not start");
      if (starts === 0) options.onProgress?.("Starting Postgres");
      // A killed server's children may hold its memory for a moment longer.
      await sleep(starts++ * 200);
      // Of several processes that start it at once, Postgres's own lock file lets one win.
      server = await startServer(options);
    }
    await sleep(POLL_MS);
  }
}

export async function waitForExit(folder: string, pid: number, waitMs: number = WAIT_MS): Promise<void> {
  const deadline = Date.now() + waitMs;
  while (serverPid(folder) === pid) {
    if (Date.now() > deadline) throw failure(folder, "does not stop");
    await sleep(POLL_MS);
  }
}

export function clusterPrograms({ folder, onProgress }: ClusterOptions): Promise<string> {
  const version = readIfPresent(join(dataFolder(folder), "PG_VERSION"));
  return providePostgresPrograms({ folder, major: version ? Number(version) : undefined }, onProgress);
}

function failure(folder: string, what: string): DatabaseSetupError {
  const log = join(folder, "server.log");
  const tail = (readIfPresent(log) ?? "").trimEnd().split("\n").slice(-6).join("\n");
  return new DatabaseSetupError(`The private Postgres ${what}. The end of ${log}:\n${tail}`);
}

/** Builds it aside and renames it, so that neither a crash nor a second process meets half a cluster. */
async function createCluster(options: ClusterOptions): Promise<void> {
  const { folder } = options;
  const programs = await clusterPrograms(options);
  options.onProgress?.(`Creating a private database in ${folder}`);
  const draft = fs.mkdtempSync(join(folder, "draft-"));
  try {
    const locale = process.platform === "linux" ? "C.UTF-8" : "en_US.UTF-8";
    const args = ["--username=rbs", "--auth=trust", "--encoding=UTF8", `--locale=${locale}`];
    if (options.throwAway) args.push("--no-sync");
    const [code] = await once(await launch(join(programs, "initdb"), args, folder, draft), "exit");
    if (code !== 0) throw failure(folder, "could not be created");
    fs.renameSync(draft, dataFolder(folder));
  } catch (error) {
    const lostRace = errorCode(error) === "ENOTEMPTY" || errorCode(error) === "EEXIST";
    if (!lostRace) throw error;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

async function startServer(options: ClusterOptions): Promise<ChildProcess> {
  const { folder, throwAway } = options;
  const programs = await clusterPrograms(options);
  const settings = ["listen_addresses=", "unix_socket_directories=.", "port=5432", "max_connections=400"];
  settings.push("log_checkpoints=off", "log_min_error_statement=panic");
  if (throwAway) settings.push("fsync=off", "full_page_writes=off");
  const log = join(folder, "server.log");
  if ((fs.statSync(log, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG_BYTES) fs.truncateSync(log);
  removeStaleLocks(folder);
  const args = settings.flatMap((setting) => ["-c", setting]);
  const server = await launch(join(programs, "postgres"), args, folder, dataFolder(folder));
  server.unref();
  return server;
}

/** Postgres refuses to run as root, so root hands the data to another account. */
function accountFor(data: string): { uid?: number; gid?: number } {
  if (!ROOT) return {};
  const { uid, gid } = fs.statSync(data);
  if (uid !== 0) return { uid, gid };
  const user = /^postgres:/m.test(readIfPresent("/etc/passwd") ?? "") ? "postgres" : "nobody";
  execFileSync("chown", ["-R", `${user}:`, data]);
  const owner = fs.statSync(data);
  return { uid: owner.uid, gid: owner.gid };
}

async function launch(program: string, args: string[], folder: string, data: string): Promise<ChildProcess> {
  const log = fs.openSync(join(folder, "server.log"), "a", 0o600);
  const handle = fs.openSync(data, "r");
  try {
    // That account cannot walk through root's private folders, but it can use an inherited handle.
    const path = ROOT && process.platform === "linux" ? "/proc/self/fd/3/." : data;
    const child = spawn(program, ["-D", path, ...args], {
      ...accountFor(data),
      cwd: "/",
      env: { PATH: "/usr/bin:/bin", LC_ALL: "C", TZ: "UTC" },
      // Ctrl-C must not reach it: we still have to write, and other processes may be using it.
      detached: true,
      stdio: ["ignore", log, log, handle],
    });
    await once(child, "spawn");
    return child;
  } finally {
    fs.closeSync(log);
    fs.closeSync(handle);
  }
}
