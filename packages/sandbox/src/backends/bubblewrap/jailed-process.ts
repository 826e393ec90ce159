import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { bubblewrapArguments, generatedFiles, type Jail } from "./arguments.ts";
import { pipesOnly } from "./descriptors.ts";

export interface JailedProcess {
  child: ChildProcessWithoutNullStreams;
  /** What `nsenter` needs to join its network, for as long as it lives. Undefined if nothing can. */
  joinArguments: Promise<string[] | undefined>;
}

export interface JailOptions extends Jail {
  /** The bwrap program, after whatever must run it. */
  launcher: [string, ...string[]];
  /** Shows the machine's resolver and host names. */
  resolvesNames: boolean;
}

export function spawnJailed(jail: JailOptions, command: string[]): JailedProcess {
  const files = generatedFiles(jail.uid, jail.resolvesNames ? machineHosts() : "");
  const [program, ...launcherArguments] = jail.launcher;
  const child = spawn(
    program,
    [
      ...launcherArguments,
      ...bubblewrapArguments(jail),
      ...files.flatMap(([path], index) => ["--file", String(4 + index), path]),
      ...(jail.resolvesNames ? ["--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"] : []),
      ...["--info-fd", "3", "--remount-ro", "/", "--", ...command],
    ],
    // Bubblewrap's own variables can be read from inside, in /proc/1/environ.
    { env: {}, cwd: "/", detached: true, stdio: pipesOnly(4 + files.length) },
  ) as ChildProcessWithoutNullStreams;
  const pipes: unknown[] = child.stdio;
  const network = readInnerPid(pipes[3] as Readable).then((pid) => {
    // Bubblewrap waits for these files while still in the user namespace that owns the network.
    // Afterwards it moves to a nested one, from which the network cannot be joined.
    const held = pid && jail.ownNetwork ? holdNetwork(pid, child) : undefined;
    files.forEach(([, text], index) => {
      (pipes[4 + index] as Writable).on("error", () => {}).end(text);
    });
    return held;
  });
  return { child, joinArguments: network };
}

function holdNetwork(pid: number, child: ChildProcessWithoutNullStreams): string[] | undefined {
  if (child.exitCode !== null || child.signalCode !== null) return undefined;
  try {
    const namespaces = ["user", "net"].map((kind) => {
      const descriptor = openSync(`/proc/${pid}/ns/${kind}`, "r");
      child.once("exit", () => closeSync(descriptor));
      return `--${kind}=/proc/${process.pid}/fd/${descriptor}`;
    });
    return [...namespaces, "--preserve-credentials"];
  } catch {
    return undefined;
  }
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
