import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf } from "../errors.ts";

type Answer = [status: number, body?: unknown];
/** "METHOD /pattern", and what answers it, given the pattern's group. */
export type Route = [string, (name: string, query: URLSearchParams) => Answer | Promise<Answer>];

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export async function route(request: IncomingMessage, prefix: string, routes: Route[]): Promise<Answer> {
  const url = new URL(request.url ?? "", "http://stand-in");
  for (const [pattern, handle] of routes) {
    const match = new RegExp(`^${pattern.replace(" ", ` ${prefix}`)}$`).exec(
      `${request.method} ${url.pathname}`,
    );
    if (match) return handle(match[1] ?? "", url.searchParams);
  }
  throw new Refusal(400, `The stand-in does not serve ${request.method} ${url.pathname}`);
}

export async function answer(response: ServerResponse, handle: () => Promise<Answer>): Promise<void> {
  const [status, body] = await handle().catch(
    (error): Answer => [error instanceof Refusal ? error.status : 400, { message: messageOf(error) }],
  );
  const raw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
  response.writeHead(status, { "content-type": raw ? "text/plain" : "application/json" });
  response.end(raw ? body : JSON.stringify(body));
}
