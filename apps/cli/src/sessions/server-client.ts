import { setTimeout as sleep } from "node:timers/promises";
import { LEAD, messageOf, Refusal, type Repository, type SessionSummary } from "@rbs/protocol";
import { askGit } from "../local-git.ts";
import { tell } from "../terminal/output.ts";
import type { SessionClient } from "./client.ts";
import { addressOf } from "./repository-address.ts";

const POLL_MS = 300;
/** Starting a session may have to clone a large repository first. */
const REQUEST_MS = 300_000;
const RECONNECT_MS = 60_000;

class Api {
  #wasReached = false;

  constructor(
    private readonly server: string,
    private readonly token: string,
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
      if (!mayPass || Date.now() >= giveUpAt)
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

export function serverClient(server: string, token: string | undefined): SessionClient {
  if (!/^[!-~]+$/.test(token?.trim() ?? ""))
    throw new Error(
      '--server needs an API token in RBS_TOKEN. Make one in the dashboard, or with "rbs token create" on the server.',
    );
  const api = new Api(server, token?.trim() ?? "");
  const at = (id: string): string => `/sessions/${encodeURIComponent(id)}`;
  const nothing = async (): Promise<void> => {};
  return {
    async list({ status, limit }) {
      const query = new URLSearchParams({ limit: String(limit), ...(status && { status }) });
      return (await api.json<{ sessions: SessionSummary[] }>("GET", `/sessions?${query}`)).sessions;
    },
    get: (id) => api.json("GET", at(id)),
    events: (id, after) => api.json("GET", `${at(id)}/events?after=${after}`),
    waitForEvents: () => sleep(POLL_MS),
    diff: (id) => api.json("GET", `${at(id)}/diff`),
    patch: async (id) => Buffer.from(await (await api.request("GET", `${at(id)}/patch`)).arrayBuffer()),
    async start(repo, job) {
      const repositoryId = await repositoryIdOf(api, repo);
      return (await api.json<{ id: string }>("POST", "/sessions", { ...job, repositoryId })).id;
    },
    continueHere: (_session, wake) => wake(),
    send: (id, message) => api.json("POST", `${at(id)}/messages`, { to: LEAD, message }),
    answer: (id, requestId, answer) =>
      api.json("POST", `${at(id)}/approvals/${encodeURIComponent(requestId)}`, answer),
    control: (id, control) => api.json("POST", `${at(id)}/${control}`, {}),
    setBudget: (id, budget) => api.json("PUT", `${at(id)}/budget`, budget),
    finish: nothing,
    close: nothing,
  };
}

/** The same repository may be cloned over https here and over ssh there. */
function withoutTransport(url: string): string {
  return url
    .replace(/^([a-z+]+:\/\/)?([^@/]+@)?/i, "")
    .replace(":", "/")
    .replace(/(\.git)?\/*$/, "");
}

/** Takes the server's repository with this address, this checkout's origin, or this id or name. Adds it otherwise. */
async function repositoryIdOf(api: Api, repo: string): Promise<string> {
  const { repositories } = await api.json<{ repositories: Repository[] }>("GET", "/repositories");
  const address = addressOf(repo);
  const top = await askGit(address, "rev-parse", "--show-toplevel");
  const origin = top && (await askGit(top, "remote", "get-url", "origin"));
  const url = top ?? address;
  const at = (wanted?: string): Repository | undefined =>
    wanted ? repositories.find((one) => withoutTransport(one.url) === withoutTransport(wanted)) : undefined;
  const named = top ? [] : repositories.filter(({ id, name }) => id === repo || name === repo);
  if (named.length > 1)
    throw new Error(`The server has ${named.length} repositories named ${repo}. Give its URL or id.`);
  const known = at(url) ?? at(origin) ?? named[0];
  return (known ?? (await api.json<{ id: string }>("POST", "/repositories", { url }))).id;
}
