import { once } from "node:events";
import { request } from "node:http";
import type { ClientToServer, ServerToClient } from "@rbs/protocol";
import { io, type ManagerOptions, type Socket, type SocketOptions } from "socket.io-client";

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the route answered.
  body: any;
}

export type TestSocket = Socket<ServerToClient, ClientToServer>;

type HeaderValues = Record<string, string>;

/** Keeps cookies as a browser would. Paths are whole, as in `/api/me`. No status makes it throw. */
export class Client {
  readonly url: string;
  readonly cookies = new Map<string, string>();
  readonly #headers: HeaderValues;

  constructor(url: string, headers: HeaderValues = {}) {
    this.url = url;
    this.#headers = headers;
  }

  get headers(): HeaderValues {
    const cookie = [...this.cookies].map(([name, value]) => `${name}=${value}`).join("; ");
    return { ...(cookie && { cookie }), ...this.#headers };
  }

  /** A string or a Buffer is sent as it is, anything else as JSON. */
  async send(method: string, path: string, body?: unknown, headers: HeaderValues = {}): Promise<Answer> {
    const response = await fetch(new URL(path, this.url), {
      method,
      redirect: "manual",
      headers: { "content-type": "application/json", ...this.headers, ...headers },
      body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name = "", value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const text = await response.text();
    const isJson = text !== "" && response.headers.get("content-type")?.startsWith("application/json");
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : null,
    };
  }

  /** Announces a body of this length and sends none of it. */
  async declareBody(
    method: string,
    path: string,
    bytes: number,
    headers: HeaderValues = {},
  ): Promise<Answer> {
    const sent = request(new URL(path, this.url), {
      method,
      agent: false,
      headers: { ...this.headers, ...headers, "content-length": bytes },
    });
    sent.flushHeaders();
    const [response] = await once(sent, "response");
    const text = Buffer.concat(await response.toArray()).toString();
    sent.destroy();
    return {
      status: response.statusCode,
      headers: new Headers(response.headers),
      text,
      body: JSON.parse(text),
    };
  }

  get(path: string): Promise<Answer> {
    return this.send("GET", path);
  }

  post(path: string, body?: unknown, headers?: HeaderValues): Promise<Answer> {
    return this.send("POST", path, body, headers);
  }

  put(path: string, body: unknown): Promise<Answer> {
    return this.send("PUT", path, body);
  }

  patch(path: string, body: unknown): Promise<Answer> {
    return this.send("PATCH", path, body);
  }

  delete(path: string): Promise<Answer> {
    return this.send("DELETE", path);
  }

  /** Rejects if the server refuses. It does not reconnect, so it ends with the server. */
  connect(options: Partial<ManagerOptions & SocketOptions> = {}): Promise<TestSocket> {
    const socket: TestSocket = io(this.url, {
      transports: ["websocket"],
      forceNew: true,
      reconnection: false,
      ...options,
      extraHeaders: { ...this.headers, ...options.extraHeaders },
    });
    return new Promise((resolve, reject) => {
      socket.once("connect", () => resolve(socket)).once("connect_error", reject);
    });
  }
}
