import { once } from "node:events";
import type { WorkerProcess } from "@rbs/worker";
import { tell } from "./output.ts";

/** Under `npm start` one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;

/** Aborts at the first request to end, with the signal's name as its reason. A second Ctrl-C ends the process. */
export function watchInterrupts(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => controller.abort(name));
  let firstAt: number | undefined;
  process.on("SIGINT", () => {
    firstAt ??= Date.now();
    if (Date.now() - firstAt < ECHO_MS) return;
    tell("Ended without waiting.");
    process.exit(1);
  });
  return controller.signal;
}

/** SIGTERM comes from a deployment, which can wait for running steps. A person at Ctrl-C will not. */
export async function stopWhenInterrupted(interrupt: AbortSignal, worker?: WorkerProcess): Promise<void> {
  if (!interrupt.aborted) await once(interrupt, "abort");
  const isHandover = worker !== undefined && interrupt.reason === "SIGTERM";
  tell(isHandover ? "Handing agents over at the end of their steps, then stopping." : "\nStopping.");
  process.on("SIGINT", () => void worker?.stop("now"));
  await worker?.stop(isHandover ? "handover" : "now");
}
