import { type ChildProcess, spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CoreV1Api, KubeConfig } from "@kubernetes/client-node";
import { writeKubeconfig } from "./kubeconfig.ts";
import { listen } from "./loopback.ts";

const START_TIMEOUT_MS = 150_000;

export interface RealApiServer {
  admin: KubeConfig;
  /** For the user "worker", who may do nothing until a role is bound to it. */
  workerKubeconfig: string;
  close(): Promise<void>;
}

async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  server.close();
  return port;
}

/** kube-apiserver and etcd from PATH, on loopback. With no node, it judges pods and runs none. */
export async function startRealApiServer(): Promise<RealApiServer> {
  const folder = await mkdtemp(join(tmpdir(), "rbs-apiserver-"));
  const [port, etcdPort, peerPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const [etcd, peer] = [etcdPort, peerPort].map((number) => `http://127.0.0.1:${number}`);
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  await writeFile(join(folder, "key"), privateKey.export({ type: "pkcs1", format: "pem" }));
  await writeFile(join(folder, "tokens"), "admin-token,admin,1,system:masters\nworker-token,worker,2\n");

  let log = "";
  const run = (program: string, flags: string): ChildProcess => {
    const child = spawn(program, flags.split(/\s+/), {
      cwd: folder,
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "ignore", "pipe"],
    });
    child.stderr.on("data", (chunk) => {
      log = `${log}${chunk}`.slice(-2000);
    });
    return child;
  };
  const children = [
    run(
      "etcd",
      `--data-dir=etcd --unsafe-no-fsync --listen-client-urls=${etcd} --advertise-client-urls=${etcd}
      --listen-peer-urls=${peer} --initial-advertise-peer-urls=${peer} --initial-cluster=default=${peer}`,
    ),
    run(
      "kube-apiserver",
      `--etcd-servers=${etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=${port}
      --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens --authorization-mode=RBAC
      --service-account-key-file=key --service-account-signing-key-file=key
      --service-account-issuer=https://127.0.0.1:${port} --service-cluster-ip-range=10.0.0.0/24`,
    ),
  ];
  const exits = children.map((child) => once(child, "exit"));
  const close = async (): Promise<void> => {
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(exits);
    await rm(folder, { recursive: true, force: true });
  };

  const kubeconfigOf = (user: string): Promise<string> =>
    writeKubeconfig(join(folder, user), `https://127.0.0.1:${port}`, `${user}-token`);
  const admin = new KubeConfig();
  admin.loadFromFile(await kubeconfigOf("admin"));
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < deadline && children.every(({ exitCode }) => exitCode === null)) {
    const ready = await admin
      .makeApiClient(CoreV1Api)
      .readNamespace({ name: "default" })
      .catch(() => undefined);
    if (ready) return { admin, workerKubeconfig: await kubeconfigOf("worker"), close };
    await sleep(250);
  }
  await close();
  throw new Error(`kube-apiserver did not start:\n${log}`);
}
