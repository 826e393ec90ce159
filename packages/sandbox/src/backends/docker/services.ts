import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { messageOf, SandboxStartError } from "../../errors.ts";
import { SERVICE_TIMEOUT_MS } from "../../layout.ts";
import type { ShellPipes } from "../../shell/control-shell.ts";
import type { Service } from "../../types.ts";

const LOG_CHARACTERS = 4000;
const RETRY_MS = 250;

/** Resolves once the health check passes. A failure carries the end of the service's log. */
export async function awaitHealthy(
  service: Service,
  container: Docker.Container,
  pipes: ShellPipes,
  signal: AbortSignal | undefined,
): Promise<void> {
  let log = "";
  let ended = false;
  for (const pipe of [pipes.stdout, pipes.stderr])
    pipe.setEncoding("utf8").on("data", (text: string) => {
      log = (log + text).slice(-LOG_CHARACTERS);
    });
  pipes.stdout.on("end", () => {
    ended = true;
  });
  if (!service.healthCheck) return;

  const deadline = Date.now() + SERVICE_TIMEOUT_MS;
  let problem = "";
  while (!ended && Date.now() < deadline) {
    try {
      if (await passes(container, service.healthCheck, deadline, signal)) return;
    } catch (error) {
      problem = ` (${messageOf(error).trim()})`;
    }
    signal?.throwIfAborted();
    await sleep(RETRY_MS);
  }
  const fault = ended
    ? "stopped"
    : `did not pass its health check within ${SERVICE_TIMEOUT_MS / 1000} s${problem}`;
  throw new SandboxStartError(`The service ${service.name} ${fault}. Its log ends:\n${log.trim()}`);
}

/** Docker's own health checks would go on for the container's whole life. */
async function passes(
  container: Docker.Container,
  check: string,
  deadline: number,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const run = await container.exec({ Cmd: ["sh", "-c", check] });
  (await run.start({ Detach: true })).resume();
  while (Date.now() < deadline) {
    const { Running, ExitCode } = await run.inspect();
    if (!Running && ExitCode !== null) return ExitCode === 0;
    await sleep(50, undefined, { signal });
  }
  return false;
}
