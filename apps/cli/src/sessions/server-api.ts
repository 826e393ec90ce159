import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Refusal } from "@rbs/protocol";
import { tell } from "../terminal/output.ts";

/** Starting a session may have to clone a large repository first. */
const REQUEST_MS = 300_000;
const RECONNECT_MS = 60_000;

export class ServerApi {
  #wasReached = false;

  constructor(
    private readonly server: string,
    private readonly token: string,
    private readonly interrupt?: AbortSignal,
  ) {}

  async json<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const text = await (await this.request(method, path, body)).text();
    try {
      return JSON.parse(text || "{}");
    } catch {
      throw new Error(`${this.server} did not answer with JSON. Is it an RBS server?`);
    }
  }

  async request(method: string, path: string, body?: object): Promise<Response> {
    // A session goes on while its server restarts, so reading is tried again. Writing might happen twice.
    const giveUpAt = method === "GET" && this.#wasReached ? Date.now() + RECONNECT_MS : 0;
    for (let attempt = 0; ; attempt++) {
      const answer = await this.#send(method, path, body);
      if (answer instanceof Response && answer.ok) {
        this.#wasReached = true;
        return answer;
      }
      const mayPass = answer instanceof Error || answer.status > 500 || answer.status === 429;
      if (!mayPass || this.interrupt?.aborted || Date.now() >= giveUpAt)
        throw answer instanceof Error ? answer : await this.#refusal(answer);
      if (attempt === 0) tell(`${this.server} is not answering. Trying again for a minute.`);
      await sleep(1000);
    }
  }

  #send(method: string, path: string, body?: object): Promise<Response | Error> {
    return fetch(`${this.server}/api${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}`, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(REQUEST_MS),
    }).catch(
      (error: Error) =>
        new Error(`Cannot reach ${this.server}: ${messageOf(error.cause ?? error) || "no connection"}.`),
    );
  }

  async #refusal(response: Response): Promise<Error> {
    const { status, headers } = response;
    if (status === 401)
      return new Error(`${this.server} refused RBS_TOKEN. Make a new token in its settings.`);
    if (headers.has("location"))
      return new Error(`${this.server} has moved to ${headers.get("location")}. Change --server.`);
    const body = (await response.json().catch(() => null)) as { error?: { message?: string } } | null;
    const message =
      body?.error?.message ?? `${this.server} answered with status ${status}. Is it an RBS server?`;
    return status === 409 ? new Refusal("conflict", message) : new Error(message);
  }
}
