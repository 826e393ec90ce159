import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import type { ShellPipes } from "../shell/control-shell.ts";

const GRACE_MS = 3000;

export function findProgram(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** The pipes of a shell that is the worker's own child. It ends when its stdin closes, or is killed. */
export function pipesOf(child: ChildProcessWithoutNullStreams): ShellPipes {
  const exited = new Promise<void>((resolve) => {
    child.once("exit", () => resolve());
    child.once("error", (error) => {
      child.stderr.emit("data", error.message);
      resolve();
    });
  });
  child.once("exit", () => child.stdout.destroy());
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    async stop() {
      child.stdin.end();
      const timer = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
      await exited;
      clearTimeout(timer);
      for (const pipe of child.stdio) pipe?.destroy();
    },
  };
}
