import { execFileSync } from "node:child_process";
import { SandboxStartError } from "../errors.ts";
import { AGENT_UID, limitsOf } from "../layout.ts";
import { openShellSandbox } from "../shell/shell-sandbox.ts";
import { checkSpec, refuseServices } from "../spec.ts";
import type { Sandbox, SandboxProvider, SandboxSpec } from "../types.ts";
import { spawnJailed } from "./bubblewrap-process.ts";
import { findProgram, pipesOf } from "./local-shell.ts";

/** Linux namespaces around the machine's own programs. */
export class BubblewrapProvider implements SandboxProvider {
  readonly backend = "bubblewrap";
  readonly sharesFolders = true;
  readonly #program: string;
  readonly #boundsTmp: boolean;
  readonly #nodePath: string;

  constructor(nodePath: string = process.execPath) {
    const program = findProgram("bwrap");
    if (!program)
      throw new SandboxStartError(
        process.platform === "linux"
          ? 'bwrap is not on PATH. Install the "bubblewrap" package.'
          : "Bubblewrap runs only on Linux.",
      );
    this.#program = program;
    this.#boundsTmp = execFileSync(program, ["--help"], { encoding: "utf8" }).includes("--size");
    this.#nodePath = nodePath;
  }

  async start(spec: SandboxSpec): Promise<Sandbox> {
    await checkSpec(spec, this);
    refuseServices(spec, this);
    const online = spec.network.mode === "full";
    const { child } = spawnJailed(
      {
        launcher: [this.#program],
        mounts: spec.mounts,
        uid: AGENT_UID,
        ownNetwork: !online,
        resolvesNames: online,
        tmpMb: this.#boundsTmp ? limitsOf(spec.limits).memoryMb : undefined,
        nodePath: this.#nodePath,
      },
      ["/bin/sh"],
    );
    return openShellSandbox({ backend: this.backend, pipes: pipesOf(child) }, spec);
  }

  /** The kernel ends these sandboxes with their worker. */
  async reap(): Promise<number> {
    return 0;
  }
}
