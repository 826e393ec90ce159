import { spawnSync } from "node:child_process";

/** How many of this machine's processes have exactly this command line, in sandboxes or not. */
export function processesNamed(commandLine: string): number {
  return Number(spawnSync("pgrep", ["-cfx", commandLine], { encoding: "utf8" }).stdout);
}
