import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** The environment for build tools: the project's programs first on PATH, and no telemetry. */
export function toolEnvironment(base = process.env) {
  return {
    ...base,
    PATH: `${join(root, "node_modules/.bin")}${delimiter}${base.PATH}`,
    NEXT_TELEMETRY_DISABLED: "1",
    TURBO_TELEMETRY_DISABLED: "1",
    TURBO_NO_UPDATE_NOTIFIER: "1",
    CHECKPOINT_DISABLE: "1",
    DO_NOT_TRACK: "1",
  };
}

export function say(message) {
  console.error(`rbs: ${message}`);
}

export function fail(message) {
  say(message);
  process.exit(1);
}

/** Runs a program in the project's root, and tells whether it succeeded. */
export function run(program, args, options = {}) {
  const result = spawnSync(program, args, {
    cwd: root,
    stdio: "inherit",
    env: toolEnvironment(),
    ...options,
  });
  if (result.error) say(`Cannot run ${program}: ${result.error.message}`);
  // Ctrl-C ends the whole script, not only its current step.
  if (result.signal === "SIGINT") process.exit(130);
  return result.status === 0;
}

export function readIfPresent(path) {
  return fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined;
}

export function hash(...parts) {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}

/** Runs `work` while no other process does so under the same name. A dead holder's lock is taken over. */
export async function exclusively(name, work) {
  const lock = join(root, ".cache", `${name}.lock`);
  fs.mkdirSync(dirname(lock), { recursive: true });
  for (let tries = 0; ; tries++) {
    try {
      // A link is made together with its content, so nobody reads a half-written lock.
      fs.symlinkSync(String(process.pid), lock);
      break;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
    try {
      const holder = Number(fs.readlinkSync(lock));
      if (holder === process.pid || !isAlive(holder)) fs.rmSync(lock, { force: true });
      else if (tries === 100) say(`Waiting for process ${holder}, which holds ${lock}`);
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
    }
    await sleep(100);
  }
  try {
    return await work();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}
