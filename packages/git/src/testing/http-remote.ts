import { spawnSync } from "node:child_process";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface HttpRemote {
  /** Add `/NAME` for the bare repository of that name in the served folder. */
  url: string;
  close(): Promise<void>;
}

/** Serves a folder of bare repositories on loopback with git's own CGI program, to those who have the token. */
export async function serveRepositories(folder: string, token: string): Promise<HttpRemote> {
  const server = createServer(async (request, response) => {
    const input = await buffer(request);
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`) {
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
      return;
    }
    const [path, query = ""] = (request.url ?? "").split("?");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "test",
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
    };
    const { stdout } = spawnSync("git", ["http-backend"], { env, input, maxBuffer: 2 ** 28 });
    const headEnd = stdout.indexOf("\r\n\r\n");
    const head = stdout.toString("latin1", 0, headEnd);
    const type = /^Content-Type: (.*)$/im.exec(head)?.[1] ?? "text/plain";
    response.writeHead(Number(/^Status: (\d+)/m.exec(head)?.[1] ?? 200), { "content-type": type });
    response.end(stdout.subarray(headEnd + 4));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((closed) => server.close(() => closed()).closeAllConnections()),
  };
}
