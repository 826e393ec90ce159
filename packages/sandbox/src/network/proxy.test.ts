import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../testing/loopback.ts";
import { createProxy } from "./proxy.ts";

/** A proxy for which every name leads to this test's own server. */
async function setUp(allowlist) {
  const site = createServer((request, response) => response.end(`${request.headers.host} ${request.url}`));
  const onConnection = vi.fn();
  const onRefused = vi.fn();
  const front = createTcpServer(
    createProxy({ hosts: [], ...allowlist, onRefused }, async () => ["127.0.0.1"]),
  );
  const [port, proxyPort] = [await listen(site.on("connection", onConnection)), await listen(front)];
  onTestFinished(() => void [site.close(), front.close()]);
  const send = (request) => {
    const socket = connect(proxyPort, "127.0.0.1");
    socket.write(request);
    return text(socket);
  };
  return { port, send, onRefused, onConnection, site };
}

const get = (target, host = "x") => `GET ${target} HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`;

test("a request goes to the host that was judged, whatever its Host header says", async () => {
  const { port, send } = await setUp({ privateHosts: ["a.test"] });
  expect(await send(get(`http://A.test:${port}/p?q`, "b.test"))).toContain(`a.test:${port} /p?q`);
});

test("CONNECT carries bytes both ways, also those sent early", async () => {
  const { port, send } = await setUp({ privateHosts: ["a.test"] });
  expect(await send(`CONNECT a.test:${port} HTTP/1.1\r\n\r\n${get("/inner")}`)).toMatch(
    /^HTTP\/1.1 200.*x \/inner$/s,
  );
});

test("a listed host with a loopback address is refused and reported, and never contacted", async () => {
  const { port, send, onRefused, onConnection } = await setUp({ hosts: ["a.test"] });
  expect(await send(get(`http://a.test:${port}/`))).toMatch(/^HTTP\/1.1 403.*private address/s);
  expect(await send(`CONNECT a.test:${port} HTTP/1.1\r\n\r\n`)).toMatch(/^HTTP\/1.1 403/);
  expect(onRefused).toHaveBeenCalledTimes(2);
  expect(onRefused).toHaveBeenCalledWith({ host: "a.test", port, reason: expect.stringMatching(/private/) });
  expect(onConnection).not.toHaveBeenCalled();
});

test("a server that is down is no refusal", async () => {
  const { port, send, onRefused, site } = await setUp({ privateHosts: ["a.test"] });
  site.close();
  expect(await send(get(`http://a.test:${port}/`))).toMatch(/^HTTP\/1.1 502.*ECONNREFUSED/s);
  expect(onRefused).not.toHaveBeenCalled();
});

test.each([
  "garbage\r\n\r\n",
  get("/relative"),
  get("ftp://a.test/"),
  "CONNECT a.test:99999 HTTP/1.1\r\n\r\n",
])("the request %j gets 400", async (request) => {
  const { send } = await setUp({});
  expect(await send(request)).toMatch(/^HTTP\/1.1 400/);
});
