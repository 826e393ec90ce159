import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { dirname } from "node:path";
import { git } from "./repository.ts";

export interface Remote {
  url: string;
  /** The bare repository behind `url`. */
  path: string;
  close(): void;
}

/** Serves a copy of a repository over git's own protocol, so that the product does not take it for a local one. */
export async function serveRemote(repository: string): Promise<Remote> {
  const path = `${dirname(repository)}/remote.git`;
  git(repository, "clone", "--quiet", "--bare", ".", path);
  const flags = ["--inetd", "--export-all", "--enable=receive-pack", `--base-path=${dirname(path)}`];
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    spawn("git", ["daemon", ...flags], { stdio: [socket, socket, "ignore"] }).on("exit", () =>
      socket.destroy(),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `git://127.0.0.1:${port}/remote.git`, path, close: () => server.close() };
}
