import { outboundDispatcher } from "@rbs/sandbox";
import type { Dispatcher } from "undici";
import { type Gathering, gatheringChunks } from "./gather-chunks.ts";

let connections: Promise<Dispatcher> | undefined;

/** Calling it ahead spares the first request the loading of the HTTP client. */
export function modelConnections(): Promise<Dispatcher> {
  // With no room to read ahead, a response that is paused costs nothing until it is resumed.
  connections ??= outboundDispatcher({ highWaterMark: 1 });
  return connections;
}

/** `fetch` for adapters. Node's own gives up after five silent minutes, which would override a longer stall limit. */
export async function modelFetch(
  input: string | URL | Request,
  { condense, isWatched, stallMs, ...init }: RequestInit & Gathering = {},
): Promise<Response> {
  const shared = await modelConnections();
  const dispatcher: Pick<Dispatcher, "dispatch"> = {
    dispatch: (options, handler) =>
      shared.dispatch(
        { ...options, headersTimeout: 0, bodyTimeout: 0 },
        gatheringChunks(handler, { condense, isWatched, stallMs }),
      ),
  };
  return fetch(input, { ...init, dispatcher } as RequestInit);
}
