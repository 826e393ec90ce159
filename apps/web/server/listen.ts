import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { messageOf, Refusal } from "@rbs/protocol";

/** Longer than proxies keep an idle connection, so that none sends a request into one that we are closing. */
const KEEP_ALIVE_MS = 125_000;
const CLOSE_GRACE_MS = 5000;
const IDLE_CHECK_MS = 50;

/** Gives the URL at which this machine reaches the server. */
export async function listen(server: Server, port: number, host: string): Promise<string> {
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new Refusal("unavailable", whyNot(error, port, host));
  }
  const name = host === "0.0.0.0" || host === "::" ? "localhost" : host;
  return `http://${isIPv6(name) ? `[${name}]` : name}:${(server.address() as AddressInfo).port}`;
}

/** Requests that are under way get a few seconds to end. */
export async function stopListening(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  const idleCheck = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
  const grace = new Promise((resolve) => setTimeout(resolve, CLOSE_GRACE_MS).unref());
  await Promise.race([closed, grace]);
  clearInterval(idleCheck);
  server.closeAllConnections();
}

function whyNot(error: unknown, port: number, host: string): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case "EADDRINUSE":
      return `Port ${port} is taken on ${host}. Stop the program that uses it, or choose another with --port.`;
    case "EACCES":
      return `This user may not listen on port ${port}. Choose one above 1023 with --port.`;
    case "EADDRNOTAVAIL":
    case "ENOTFOUND":
    case "EAI_AGAIN":
      return `${host} is not an address of this machine. Choose another with --host, such as 127.0.0.1.`;
    default:
      return `Cannot listen on ${host}, port ${port}: ${messageOf(error)}`;
  }
}
