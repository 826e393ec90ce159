import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { createServer, type Server } from "node:https";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startTestSandbox } from "../testing/index.ts";
import { listen } from "../testing/loopback.ts";

const download = randomBytes(8_000_000);
const digest = (data) => createHash("sha256").update(data).digest("hex");
let site: Server;
let address: string;
let certificate: string;

beforeAll(async () => {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test";
  const pem = execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    stdio: "pipe",
  });
  certificate = String(pem).slice(pem.indexOf("-----BEGIN CERTIFICATE"));
  site = createServer({ key: pem, cert: certificate }, async (incoming, response) => {
    if (incoming.method === "POST") response.end(digest(await buffer(incoming)));
    else response.end(incoming.url === "/large" ? download : incoming.url);
  });
  address = `127.0.0.1:${await listen(site)}`;
});
afterAll(() => void site.close());

async function fenced(spec) {
  const network = { mode: "allowlist", hosts: [], privateHosts: [address] };
  const { sandbox, close } = await startTestSandbox({ spec: { network, ...spec } });
  onTestFinished(close);
  const prefix = `curl() { command curl -sS --noproxy '' "$@"; }; site=https://${address}; `;
  return async (command) => String((await sandbox.exec(prefix + command, { mergeStderr: true })).stdout);
}

const FORWARDERS = [
  ["perl", {}],
  ["node", { PERL5OPT: "-MNotInstalled" }],
];

test.each(FORWARDERS)(
  "the %s forwarder carries large and parallel transfers intact",
  async (program, env) => {
    const run = await fenced({ caCertificate: certificate, env });
    expect(await run(`pgrep -cx ${program}`)).toBe("1\n");
    expect(await run("curl $site/large | tee /tmp/file | sha256sum")).toContain(digest(download));
    expect(await run("curl --data-binary @/tmp/file $site")).toBe(digest(download));
    expect(await run(`curl -Z --no-progress-meter "$site/[10-39]" | wc -c`)).toBe("90\n");
  },
);

test("the company's authority is trusted only when it is given, also with CRLF line ends", async () => {
  expect(await (await fenced({}))("curl $site/hello")).toMatch(/certificate/);
  expect(
    await (await fenced({ caCertificate: certificate.replaceAll("\n", "\r\n") }))("curl $site/hello"),
  ).toBe("/hello");
});

test("there is no way round the proxy", async () => {
  const run = await fenced({ caCertificate: certificate });
  expect(await run("curl --noproxy '*' $site/hello")).toMatch(/Failed to connect/);
});

test("the proxy comes back after an agent kills its forwarder", async () => {
  const run = await fenced({ caCertificate: certificate });
  expect(await run("pkill -cx perl")).toBe("1\n");
  await expect.poll(() => run("curl $site/again"), { timeout: 30_000 }).toBe("/again");
});

test("an image with neither perl nor node is told so", async () => {
  await expect(fenced({ env: { PATH: "/nowhere" } })).rejects.toThrow(/needs perl or node/);
});
