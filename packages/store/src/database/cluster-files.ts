import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSetupError, errorCode } from "./errors.ts";

const SOCKET = ".s.PGSQL.5432";
/** macOS's limit; Linux allows 107. */
const LONGEST_SOCKET_PATH = 103;
const PID_FILE_WRITE_MS = 5000;

export function dataFolder(folder: string): string {
  return join(folder, "data");
}

/** Makes a folder that only this user can enter, and refuses one that someone else put there. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0)
    throw new DatabaseSetupError(
      `${path} must be a folder that you own, with mode 700. Mend it or remove it.`,
    );
}

/** The socket lies in the data folder. Where that path is too long for a socket, a short link leads there. */
export function clusterUrl(folder: string): string {
  let host = dataFolder(folder);
  // libpq reads a comma as a list of hosts.
  if (Buffer.byteLength(join(host, SOCKET)) > LONGEST_SOCKET_PATH || host.includes(",")) {
    const links = `/tmp/rbs-sockets-${process.getuid?.()}`;
    makePrivateFolder(links);
    const link = join(links, createHash("sha256").update(host).digest("hex").slice(0, 24));
    try {
      symlinkSync(host, link);
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
    host = link;
  }
  return `postgresql://rbs@localhost:5432/postgres?host=${encodeURIComponent(host)}&sslmode=disable`;
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ESRCH") return undefined;
    throw error;
  }
}

function readPidFile(folder: string): string | undefined {
  return readIfPresent(join(dataFolder(folder), "postmaster.pid"));
}

function servesFolder(pid: number, data: string): boolean {
  try {
    if (process.platform !== "linux")
      return execFileSync("ps", ["-o", "comm=", "-p", String(pid)], { encoding: "utf8" }).includes(
        "postgres",
      );
    if (!/^\d+ \(postgres\) [^ZX]/.test(readIfPresent(`/proc/${pid}/stat`) ?? "")) return false;
    const [working, expected] = [statSync(`/proc/${pid}/cwd`), statSync(data)];
    return working.ino === expected.ino && working.dev === expected.dev;
  } catch (error) {
    // A Postgres that we may not inspect could be ours.
    return errorCode(error) === "EACCES";
  }
}

/** The server's process id, if it runs. After a reboot, the pid file may name any process. */
export function serverPid(folder: string): number | undefined {
  const pid = Number.parseInt(readPidFile(folder) ?? "", 10);
  return pid > 0 && servesFolder(pid, dataFolder(folder)) ? pid : undefined;
}

/** Postgres clears a dead server's lock files itself, unless they are empty or their pid is in use again. */
export function removeStaleLocks(folder: string): void {
  const path = join(dataFolder(folder), "postmaster.pid");
  const before = readPidFile(folder);
  if (before === undefined || serverPid(folder)) return;
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  const beingWritten = before === "" && age < PID_FILE_WRITE_MS;
  if (beingWritten || readPidFile(folder) !== before) return;
  rmSync(join(dataFolder(folder), `${SOCKET}.lock`), { force: true });
  rmSync(path, { force: true });
}
