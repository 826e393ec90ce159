import { spawn } from "node:child_process";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HOME, isWithin, SCRATCH } from "../layout.ts";
import { shellQuote } from "../shell/quote.ts";
import { openShellSandbox } from "../shell/shell-sandbox.ts";
import { checkSpec, refuseServices } from "../spec.ts";
import type { Sandbox, SandboxProvider, SandboxSpec } from "../types.ts";
import { pipesOf } from "./local-shell.ts";

/** No isolation: commands run as the worker's user, on its files and its network. */
export class HostProvider implements SandboxProvider {
  readonly backend = "host";
  readonly sharesFolders = true;
  readonly warnings = ["The host backend isolates nothing: agents can reach all that this user can."];

  async start(spec: SandboxSpec): Promise<Sandbox> {
    await checkSpec(spec, this);
    refuseServices(spec, this);
    const own = await mkdtemp(join(tmpdir(), "rbs-host-"));
    await Promise.all(["run", "home", "tmp"].map((name) => mkdir(join(own, name))));
    const folders = [
      ...spec.mounts,
      { target: SCRATCH, source: join(own, "run") },
      { target: HOME, source: join(own, "home") },
    ].sort((a, b) => b.target.length - a.target.length);
    const pathOf = (path: string): string => {
      if (folders.some(({ source }) => isWithin(source, path))) return path;
      const folder = folders.find(({ target }) => isWithin(target, path));
      return folder ? folder.source + path.slice(folder.target.length) : path;
    };
    const child = spawn("/bin/sh", [], { cwd: "/", env: { PATH: process.env.PATH }, detached: true });
    // No namespace ends with this shell, so it clears up itself, also when the worker is killed.
    const leave = `rm -rf ${shellQuote(own)}; rbs_kill_tagged ""`;
    return openShellSandbox(
      {
        backend: this.backend,
        pipes: pipesOf(child, () => rm(own, { recursive: true, force: true, maxRetries: 3 })),
        env: { TMPDIR: join(own, "tmp") },
        pathOf,
        online: true,
        startScript: `trap ${shellQuote(leave)} EXIT; trap exit PIPE TERM`,
      },
      spec,
    );
  }

  async reap(): Promise<number> {
    return 0;
  }
}
