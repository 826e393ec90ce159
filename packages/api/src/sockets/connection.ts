import type { IncomingHttpHeaders } from "node:http";
import type { ClientToServer, ServerToClient } from "@rbs/protocol";
import type { Server, Socket } from "socket.io";
import type { Caller } from "../access/caller.ts";
import type { Watcher } from "./session-feed.ts";

interface SocketData {
  caller: Caller;
  /** How many changes of access had been heard when `caller` was read. */
  accessChanges: number;
}

export type SocketServer = Server<ClientToServer, ServerToClient, object, SocketData>;
export type ClientSocket = Socket<ClientToServer, ServerToClient, object, SocketData>;

const MAX_WAITING_PACKETS = 100;

export function headersOf(incoming: IncomingHttpHeaders): Headers {
  const headers = new Headers();
  for (const [name, value] of Object.entries(incoming))
    if (typeof value === "string") headers.set(name, value);
  return headers;
}

/** The handshake's headers. A token may also come as `auth.token`, since browsers cannot set the header. */
export function credentialsOf({ handshake }: ClientSocket): Headers {
  const headers = headersOf(handshake.headers);
  const token: unknown = handshake.auth.token;
  if (typeof token === "string") headers.set("authorization", `Bearer ${encodeURIComponent(token.trim())}`);
  return headers;
}

export class Connection implements Watcher {
  readonly socket: ClientSocket;
  /** The sessions that it asked for, each with its repository once access has been checked. */
  readonly subscriptions = new Map<string, { repositoryId?: string }>();
  /** engine.io holds packets back while the network has not taken the ones before. */
  #waitingPackets = 0;
  #onDrained: (() => void)[] = [];

  constructor(socket: ClientSocket) {
    this.socket = socket;
    const release = (): void => {
      this.#waitingPackets = 0;
      for (const resolve of this.#onDrained.splice(0)) resolve();
    };
    socket.conn.on("packetCreate", () => this.#waitingPackets++).on("flush", release);
    socket.on("disconnect", release);
  }

  get caller(): Caller {
    return this.socket.data.caller;
  }

  isBehind(): boolean {
    return this.#waitingPackets > MAX_WAITING_PACKETS;
  }

  drained(): Promise<void> {
    if (this.#waitingPackets === 0 || this.socket.disconnected) return Promise.resolve();
    return new Promise((resolve) => this.#onDrained.push(resolve));
  }

  /** Unlike a disconnect, this makes the client connect and subscribe again by itself. */
  drop(): void {
    this.socket.conn.close(true);
  }
}
