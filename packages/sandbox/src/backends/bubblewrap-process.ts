import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { bubblewrapArguments, generatedFiles, type Jail } from "./bubblewrap-arguments.ts";

export interface JailedProcess {
  child: ChildProcessWithoutNullStreams;
  /** The worker's number for the first process inside. Undefined if bubblewrap failed. */
  innerPid: Promise<number | undefined>;
}

export interface JailOptions extends Jail {
  /** The bwrap program, after whatever must run it. */
  launcher: [string, ...string[]];
  /** Shows the machine's resolver and host names. */
  resolvesNames: boolean;
  extraArguments?: string[];
}

export function spawnJailed(jail: JailOptions, command: string[]): JailedProcess {
  const files = generatedFiles(jail.uid, jail.resolvesNames ? machineHosts() : "");
  const [program, ...launcherArguments] = jail.launcher;
  const child = spawn(
    program,
    [
      ...launcherArguments,
      ...bubblewrapArguments(jail),
      ...files.flatMap(([path], index) => ["--perms", "0644", "--file", String(4 + index), path]),
      ...(jail.resolvesNames ? ["--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"] : []),
      ...(jail.extraArguments ?? []),
      ...["--info-fd", "3", "--remount-ro", "/", "--", ...command],
    ],
    // Bubblewrap's own variables can be read from inside, in /proc/1/environ.
    { env: {}, cwd: "/", detached: true, stdio: Array(4 + files.length).fill("pipe") },
  ) as ChildProcessWithoutNullStreams;
  const pipes: unknown[] = child.stdio;
  files.forEach(([, text], index) => {
    // If bubblewrap fails before it reads these, it says why on stderr.
    (pipes[4 + index] as Writable).on("error", () => {}).end(text);
  });
  return { child, innerPid: readInnerPid(pipes[3] as Readable) };
}

function machineHosts(): string {
  try {
    return readFileSync("/etc/hosts", "utf8");
  } catch {
    return "";
  }
}

function readInnerPid(info: Readable): Promise<number | undefined> {
  return new Promise((resolve) => {
    let text = "";
    info.on("data", (chunk: Buffer) => {
      text += chunk.toString();
      const pid = /"child-pid": (\d+)\D/.exec(text)?.[1];
      if (pid) resolve(Number(pid));
    });
    info.on("error", () => resolve(undefined)).on("close", () => resolve(undefined));
  });
}
