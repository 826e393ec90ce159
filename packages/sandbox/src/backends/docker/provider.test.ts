import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { createSandboxProvider } from "../../index.ts";
import { startTestSandbox } from "../../testing/index.ts";
import { greeterCommand } from "../../testing/loopback.ts";
import { StandInEngine } from "../../testing/stand-in-engine.ts";
import { loginFor } from "../registry.ts";
import { createContainer } from "./container.ts";
import { containerUser } from "./container-options.ts";
import { DEFAULT_DOCKERFILE } from "./default-image.ts";
import { chooseApiVersion, connectEngine } from "./engine.ts";
import { enginePath, mountsOfContainer } from "./folders.ts";

const GIGABYTE = 1024 ** 3;
let engine: StandInEngine;

beforeEach(async () => {
  engine = await StandInEngine.start();
});
afterEach(() => engine.close());

const connect = (options) =>
  createSandboxProvider({
    choice: "docker",
    dockerHost: engine.host,
    installationId: "ours",
    workerId: "w1",
    ...options,
  });
const lastContainer = () => [...engine.containers.values()].at(-1);

async function start(spec, provider, files) {
  const started = await startTestSandbox({ provider: provider ?? (await connect()), spec, files });
  onTestFinished(started.close);
  return started;
}

describe("containers", () => {
  test("a container is confined, and the engine never learns its variables", async () => {
    await start(
      { env: { TOKEN: "hush" }, limits: { memoryMb: 1024, cpus: 64 } },
      await connect({ containerRuntime: "runsc" }),
    );
    const { body, passwd } = lastContainer();
    expect(body.HostConfig).toMatchObject({
      ...{ CapDrop: ["ALL"], SecurityOpt: ["no-new-privileges"], NetworkMode: "none", Runtime: "runsc" },
      ...{
        Memory: GIGABYTE,
        MemorySwap: GIGABYTE,
        NanoCpus: 2e9,
        PidsLimit: 2048,
        LogConfig: { Type: "none" },
      },
    });
    expect(passwd).toMatch(new RegExp(`^root:.*\nagent:x:${body.User}:`));
    expect(JSON.stringify([body, engine.urls])).not.toContain("hush");
  });

  test("the stand-in refuses a misspelt field", async () => {
    const { docker } = await connectEngine(engine.host);
    await expect(createContainer(docker, { Image: "a", HostConfig: { PidLimit: 1 } })).rejects.toThrow(
      /PidLimit/,
    );
  });

  test("an unknown runtime is refused, naming the known ones", async () => {
    await expect(connect({ containerRuntime: "gvisor" })).rejects.toThrow(/no runtime "gvisor".*runc, runsc/);
  });

  test("a limit that the engine cannot enforce is a warning", async () => {
    engine.info.CpuCfsQuota = false;
    const provider = await connect();
    await start({}, provider);
    expect(provider.warnings).toEqual([expect.stringContaining("cannot limit CPU")]);
    expect(lastContainer().body.HostConfig.NanoCpus).toBeUndefined();
  });

  test("under SELinux, mounts get the shared label", async () => {
    engine.info.SecurityOptions = ["name=seccomp,profile=builtin", "name=selinux"];
    const { directory } = await start();
    expect(lastContainer().body.HostConfig.Binds).toContain(`${directory}:/workspace:rw,z`);
  });

  test("the user is the worker's, 1000 for root, and 0 under a rootless engine", () => {
    const worker = { uid: 501, gid: 20 };
    expect(containerUser({}, worker)).toEqual(worker);
    expect(containerUser({}, { uid: 0, gid: 0 })).toEqual({ uid: 1000, gid: 1000 });
    expect(containerUser({ SecurityOptions: ["name=rootless"] }, worker)).toEqual({ uid: 0, gid: 0 });
  });

  test("a folder that holds files keeps its owner", async () => {
    const { directory } = await start({}, undefined, { mine: "" });
    expect(statSync(directory).uid).toBe(process.getuid());
  });

  test.each([
    ["1.52", "1.44", "1.44"],
    ["1.41", "1.12", "1.41"],
    ["1.100", "1.50", "1.50"],
  ])("an engine that speaks from %s down to %s is addressed as %s", (newest, oldest, chosen) => {
    expect(chooseApiVersion(newest, oldest)).toBe(chosen);
  });

  test("reaping removes only this installation's containers of dead workers", async () => {
    const owners = [
      { workerId: "dead" },
      { workerId: "live" },
      { workerId: "dead", installationId: "theirs" },
    ];
    const sandboxes = [];
    for (const owner of owners) sandboxes.push((await start({}, await connect(owner))).sandbox);
    expect(await (await connect()).reap(["live"])).toBe(1);
    await expect
      .poll(() => sandboxes.map(({ alive }) => alive), { timeout: 30_000 })
      .toEqual([false, true, true]);
  });
});

describe("a worker in a container", () => {
  test("its folders are translated by its own container's mounts", async () => {
    const { directory } = await start();
    const { docker } = await connectEngine(engine.host);
    const map = await mountsOfContainer(docker, ["unknown", lastContainer().id]);
    expect(enginePath("/workspace/clones/1", map)).toBe(`${directory}/clones/1`);
    expect(() => enginePath("/workspace2", map)).toThrow(/cannot see its folder \/workspace2/);
    expect(await mountsOfContainer(docker, ["unknown"])).toBeUndefined();
  });

  test("the engine is given the translated path", async () => {
    const source = mkdtempSync(join(tmpdir(), "rbs-inside-"));
    onTestFinished(() => rmSync(source, { recursive: true }));
    mkdirSync(join(source, "share"));
    const provider = await connect({ pathMap: { "/": "/wrong", [`${source}/`]: "/usr" } });
    const mounts = [{ source: join(source, "share"), target: "/data", readOnly: true }];
    const sandbox = await provider.start({ mounts, network: { mode: "none" } });
    onTestFinished(() => sandbox.close());
    expect(lastContainer().mounts[0].source).toBe("/usr/share");
  });
});

describe("images", () => {
  test("the embedded Dockerfile equals docker/sandbox.Dockerfile", () => {
    const file = readFileSync(new URL("../../../../../docker/sandbox.Dockerfile", import.meta.url), "utf8");
    expect(DEFAULT_DOCKERFILE).toBe(file.replaceAll("\r\n", "\n"));
  });

  test("the default image is built once, with progress for everyone who waits", async () => {
    const provider = await connect();
    const heard = [[], []];
    let endBuild = () => {};
    engine.buildMayEnd = new Promise((resolve) => (endBuild = resolve));
    const starts = [];
    for (const lines of heard) {
      starts.push(start({ onProgress: (line) => lines.push(line) }, provider));
      await expect.poll(() => lines[0], { timeout: 60_000 }).toMatch(/^Building the sandbox image/);
    }
    endBuild();
    await Promise.all(starts);
    await start({}, provider);
    expect(engine.builtDockerfiles).toEqual([DEFAULT_DOCKERFILE]);
    for (const lines of heard) expect(lines).toContain("Successfully built");
  });

  test("a build that fails inside a 200 is an error, and is tried again next time", async () => {
    const provider = await connect();
    engine.buildFailure = "apt-get returned 100";
    await expect(start({}, provider)).rejects.toThrow(/Cannot build the image.*apt-get returned 100/);
    engine.buildFailure = undefined;
    expect((await start({}, provider)).sandbox.alive).toBe(true);
  });

  test("a private image is pulled with its registry's login", async () => {
    const image = "registry.test:5000/team/image:1";
    engine.registry.set(image, { password: "hush" });
    await expect(start({ image })).rejects.toThrow(/pull access denied.*login/);
    await start({
      image,
      registryLogins: [{ registry: "https://Registry.test:5000/", username: "u", password: "hush" }],
    });
    expect(lastContainer().body.Image).toBe(image);
    expect(engine.urls.join()).not.toContain("hush");
  });

  test("a login goes to no other registry", () => {
    const logins = [{ registry: "https://index.docker.io/v1/" }, { registry: "registry.test" }];
    const images = [
      "node:22",
      "team/app",
      "registry.test/app",
      "registry.test.other.test/app",
      "localhost/app",
    ];
    expect(images.map((image) => logins.indexOf(loginFor(image, logins)))).toEqual([0, 0, 1, -1, -1]);
  });

  test("an image name cannot change the request", async () => {
    await expect(start({ image: "a/../../info?" })).rejects.toThrow(/is not an image name/);
  });
});

describe("services", () => {
  const service = {
    name: "web",
    image: "web:1",
    env: { GREETING: "hello" },
    healthCheck: "curl -s localhost:8080",
  };

  test("each sandbox has its own, healthy at the start, shared with subagents and gone at the end", async () => {
    engine.registry.set("web:1", { command: ["sh", "-c", `sleep 0.3; ${greeterCommand(8080)}`] });
    const provider = await connect();
    const first = await start({ services: [service] }, provider);
    const second = await start({ services: [{ ...service, env: { GREETING: "other" } }] }, provider);
    const child = await start({ services: [service], parent: first.sandbox }, provider);
    const all = [first, second, child];
    const answers = await Promise.all(all.map(({ sandbox }) => sandbox.exec("curl -s localhost:8080")));
    expect(answers.map(({ stdout }) => String(stdout))).toEqual(["hello", "other", "hello"]);
    expect(engine.containers.size).toBe(5);
    await Promise.all(all.map(({ close }) => close()));
    expect(engine.containers.size).toBe(0);
  });

  test("one that stops fails the start with its log, and leaves no container", async () => {
    engine.registry.set("web:1", { command: ["sh", "-c", "echo PASSWORD is not set >&2; exit 1"] });
    await expect(start({ services: [service] })).rejects.toThrow(/service web stopped.*PASSWORD is not set/s);
    expect(engine.containers.size).toBe(0);
  });

  test("a stop ends the wait for one that never gets healthy", async () => {
    engine.registry.set("web:1", { command: ["sleep", "600"] });
    const stop = new AbortController();
    const onProgress = (line) => line.includes("service web") && setTimeout(() => stop.abort(), 200);
    await expect(start({ services: [service], signal: stop.signal, onProgress })).rejects.toThrow(/aborted/);
    expect(engine.containers.size).toBe(0);
  });
});
