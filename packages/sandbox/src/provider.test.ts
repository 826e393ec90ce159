import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { checkSandbox, createSandboxProvider } from "./index.ts";
import { startTestSandbox, testProvider } from "./testing/index.ts";
import { processesNamed } from "./testing/processes.ts";
import { StandInEngine } from "./testing/stand-in-engine.ts";

const folder = mkdtempSync(join(tmpdir(), "rbs-provider-"));
const options = { installationId: "i", workerId: "w", dockerHost: `unix://${folder}/absent.sock` };
const PATIENT = { timeout: 30_000 };

afterEach(() => vi.unstubAllEnvs());
afterAll(() => rmSync(folder, { recursive: true }));

test("auto takes Docker where it answers, and else bubblewrap", async () => {
  const engine = await StandInEngine.start();
  onTestFinished(() => engine.close());
  expect((await createSandboxProvider({ ...options, choice: "auto", dockerHost: engine.host })).backend).toBe(
    "docker",
  );
  expect((await createSandboxProvider({ ...options, choice: "auto" })).backend).toBe("bubblewrap");
});

test("with neither, auto says how to mend each and never takes the host", async () => {
  vi.stubEnv("PATH", folder);
  await expect(createSandboxProvider({ ...options, choice: "auto" })).rejects.toThrow(
    /absent\.sock.*Start Docker.*Install the "bubblewrap" package.*RBS_SANDBOX=host/s,
  );
});

test("a bubblewrap that the kernel refuses is reported in its own words", async () => {
  const broken = mkdtempSync(join(folder, "bin-"));
  const script = '#!/bin/sh\n[ "$1" = --help ] && exit\necho "bwrap: No permissions" >&2; exit 1\n';
  writeFileSync(join(broken, "bwrap"), script, { mode: 0o755 });
  vi.stubEnv("PATH", broken);
  await expect(createSandboxProvider({ ...options, choice: "bubblewrap" })).rejects.toThrow(
    /No permissions.*user namespaces/,
  );
});

test("auto does not drop a container runtime that was asked for", async () => {
  await expect(
    createSandboxProvider({ ...options, choice: "auto", containerRuntime: "runsc" }),
  ).rejects.toThrow(/"runsc"/);
});

test.each([
  [{ mounts: [{ source: join(folder, "gone"), target: "/data", readOnly: true }] }, /gone" at \/data/],
  [{ mounts: [{ source: folder, target: "/repos/../etc", readOnly: true }] }, /plain absolute path/],
  [{ limits: { cpus: 0 } }, /cpus must be a positive number/],
  [{ caCertificate: "ca.pem" }, /not PEM/],
  [{ network: { mode: "allowlist", hosts: ["a b"] } }, /"a b" cannot be in an allowlist/],
  [{ services: [{ name: "db", image: "postgres:17", env: {} }] }, /cannot run images.*db/],
])("the spec %j is refused with its cause", async (spec, message) => {
  await expect(startTestSandbox({ spec })).rejects.toThrow(message);
});

test("the check reports a sandbox that cannot start", async () => {
  writeFileSync(join(folder, "file"), "");
  const [first] = await checkSandbox(testProvider(), { folder: join(folder, "file") });
  expect(first).toMatchObject({ status: "failed", detail: expect.stringContaining("ENOTDIR") });
});

test.each(["bubblewrap", "host", "docker"])(
  "a %s sandbox ends when its bundled worker is killed",
  async (choice) => {
    const engine = await StandInEngine.start();
    onTestFinished(() => engine.close());
    const nap = `sleep 600.${process.pid}${choice.length}`;
    const contents = `import { createSandboxProvider } from "./index.ts";
    createSandboxProvider(${JSON.stringify({ ...options, choice, dockerHost: engine.host })})
      .then((provider) => provider.start({ mounts: [], network: { mode: "none" } }))
      .then((sandbox) => sandbox.exec("${nap}"));`;
    const outfile = join(folder, "worker.cjs");
    const external = ["*.node", "@kubernetes/client-node"];
    await build({
      stdin: { contents, resolveDir: import.meta.dirname },
      bundle: true,
      platform: "node",
      external,
      outfile,
    });
    const worker = spawn(process.execPath, [outfile], { stdio: "inherit" });
    onTestFinished(() => void worker.kill("SIGKILL"));
    await expect.poll(() => processesNamed(nap), PATIENT).toBe(1);
    worker.kill("SIGKILL");
    await once(worker, "exit");
    await expect.poll(() => [processesNamed(nap), engine.containers.size], PATIENT).toEqual([0, 0]);
  },
);
