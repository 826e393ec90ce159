import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export interface FlakyRemote {
  url: string;
  /** Cuts every transfer, and refuses new ones. */
  setDown(down: boolean): void;
  close(): Promise<void>;
}

/** Serves the bare repositories in a folder by git's own protocol, on loopback. */
export async function startRemote(folder: string): Promise<FlakyRemote> {
  const transfers = new Set<ChildProcess>();
  let isDown = false;
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    if (!isDown) {
      const flags = [
        "--inetd",
        "--export-all",
        "--enable=receive-pack",
        "--log-destination=none",
        `--base-path=${folder}`,
      ];
      const daemon = spawn("git", ["daemon", ...flags], {
        stdio: [socket, socket, "ignore"],
        detached: true,
      });
      transfers.add(daemon);
      daemon.on("exit", () => transfers.delete(daemon));
    }
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `git://127.0.0.1:${(server.address() as AddressInfo).port}`,
    setDown(down) {
      isDown = down;
      for (const { pid } of down ? transfers : []) if (pid) process.kill(-pid, "SIGTERM");
    },
    close: async () => void (await once(server.close(), "close")),
  };
}
