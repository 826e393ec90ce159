import type { ClientToServer, ServerToClient } from "@rbs/protocol";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { io, type Socket } from "socket.io-client";

export type AppSocket = Socket<ServerToClient, ClientToServer>;

const REFRESH_DELAY_MS = 300;
const RETRY_DELAY_MS = 2000;

let socket: AppSocket | undefined;

export function getSocket(): AppSocket {
  socket ??= io({
    autoConnect: false,
    transports: ["websocket", "polling"],
    tryAllTransports: true,
    timeout: 8000,
    reconnectionDelay: 500,
    reconnectionDelayMax: 3000,
  });
  return socket;
}

/** Holds the connection open, refreshes the lists that it reports on, and says whether it is lost. */
export function useConnection(): { lost: boolean } {
  const client = useQueryClient();
  const [lost, setLost] = useState(false);

  useEffect(() => {
    const connection = getSocket();
    let refreshTimer: number | undefined;
    let retryTimer: number | undefined;
    const refreshLists = (): void => {
      refreshTimer ??= window.setTimeout(() => {
        refreshTimer = undefined;
        for (const path of ["/sessions", "/inbox"]) void client.invalidateQueries({ queryKey: [path] });
      }, REFRESH_DELAY_MS);
    };
    const onConnect = (): void => {
      setLost(false);
      refreshLists();
    };
    const onLost = (): void => {
      setLost(true);
      if (connection.active) return;
      // socket.io gives up when the server itself refuses or hangs up, as it does when a login ends.
      void client.invalidateQueries({ queryKey: ["/me"] });
      retryTimer = window.setTimeout(() => connection.connect(), RETRY_DELAY_MS);
    };
    connection.on("connect", onConnect).on("disconnect", onLost).on("connect_error", onLost);
    connection.on("sessionChanged", refreshLists).connect();
    return () => {
      connection.off("connect", onConnect).off("disconnect", onLost).off("connect_error", onLost);
      connection.off("sessionChanged", refreshLists).disconnect();
      window.clearTimeout(refreshTimer);
      window.clearTimeout(retryTimer);
    };
  }, [client]);

  return { lost };
}
