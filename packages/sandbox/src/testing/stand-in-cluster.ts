import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { V1NetworkPolicy, V1Pod, V1Secret } from "@kubernetes/client-node";
import { type WebSocket, WebSocketServer } from "ws";
import { writeKubeconfig } from "./kubeconfig.ts";
import { answer, Refusal, type Route, route } from "./routes.ts";
import { StandInPod } from "./stand-in-pod.ts";

const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, status: 3, close: 255 };

/** A Kubernetes API server on loopback, serving only the routes that the backend calls. */
export class StandInCluster {
  readonly pods = new Map<string, StandInPod>();
  readonly secrets = new Map<string, V1Secret>();
  readonly policies = new Map<string, V1NetworkPolicy>();
  /** The images that can be pulled, each with the program of this machine that it runs. */
  readonly images = new Map<string, string[]>();
  kubeconfig = "";
  #folder = "";
  readonly #server = createServer((request, response) =>
    answer(response, () =>
      route(request, "/(?:api|apis/networking.k8s.io)/v1/namespaces/sandboxes", this.#routes(request)),
    ),
  );
  readonly #sockets = new WebSocketServer({ server: this.#server });

  static async start(): Promise<StandInCluster> {
    const cluster = new StandInCluster();
    cluster.#folder = await mkdtemp(join(tmpdir(), "rbs-cluster-"));
    await chmod(cluster.#folder, 0o711);
    cluster.#sockets.on("connection", (socket, request) =>
      cluster.#exec(socket, request).catch(() => socket.close()),
    );
    await once(cluster.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = cluster.#server.address() as AddressInfo;
    cluster.kubeconfig = await writeKubeconfig(
      join(cluster.#folder, "kubeconfig"),
      `http://127.0.0.1:${port}`,
      "dummy",
    );
    return cluster;
  }

  dropConnections(): void {
    for (const socket of this.#sockets.clients) socket.terminate();
  }

  async close(): Promise<void> {
    for (const pod of this.pods.values()) pod.stop();
    this.dropConnections();
    this.#server.close().closeAllConnections();
    await rm(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  #find(name: string): StandInPod {
    const pod = this.pods.get(name);
    if (!pod) throw new Refusal(404, `pods "${name}" not found`);
    return pod;
  }

  /** As in a real cluster, only a policy that selects the pod takes its network away. */
  #isOffline({ metadata }: V1Pod): boolean {
    return [...this.policies.values()].some(
      ({ spec }) =>
        spec?.policyTypes?.includes("Egress") &&
        !spec.egress?.length &&
        Object.entries(spec.podSelector?.matchLabels ?? {}).every(
          ([key, value]) => metadata?.labels?.[key] === value,
        ),
    );
  }

  #routes(request: IncomingMessage): Route[] {
    const store = async <Item extends V1Secret | V1NetworkPolicy>(
      items: Map<string, Item>,
    ): Promise<[number, Item]> => {
      const item = (await json(request)) as Item;
      if (items.has(item.metadata?.name ?? "")) throw new Refusal(409, "already exists");
      items.set(item.metadata?.name ?? "", item);
      return [201, item];
    };
    const view = (pod: StandInPod): V1Pod => ({ ...pod.manifest, status: pod.status });
    return [
      ["POST /networkpolicies", () => store(this.policies)],
      ["POST /secrets", () => store(this.secrets)],
      ["DELETE /secrets/([\\w-]+)", (name) => [this.secrets.delete(name) ? 200 : 404, {}]],
      [
        "POST /pods",
        async () => {
          const pod = new StandInPod((await json(request)) as V1Pod, this.#folder, this.images);
          this.pods.set(pod.manifest.metadata?.name ?? "", pod);
          pod.start(this.#isOffline(pod.manifest)).catch(() => pod.stop());
          return [201, pod.manifest];
        },
      ],
      [
        "GET /pods",
        (_, query) => {
          const [key = "", value] = query.get("labelSelector")?.split("=") ?? [];
          return [
            200,
            {
              items: [...this.pods.values()].map(view).filter((pod) => pod.metadata?.labels?.[key] === value),
            },
          ];
        },
      ],
      ["GET /pods/([\\w-]+)", (name) => [200, view(this.#find(name))]],
      [
        "GET /pods/([\\w-]+)/log",
        (name, query) => [200, this.#find(name).logs.get(query.get("container") ?? "") ?? ""],
      ],
      [
        "PATCH /pods/([\\w-]+)/ephemeralcontainers",
        async (name) => {
          const { manifest } = this.#find(name);
          const added = ((await json(request)) as V1Pod).spec?.ephemeralContainers ?? [];
          if (manifest.spec)
            manifest.spec.ephemeralContainers = [...(manifest.spec.ephemeralContainers ?? []), ...added];
          return [200, manifest];
        },
      ],
      [
        "DELETE /pods/([\\w-]+)",
        (name) => {
          this.#find(name).stop();
          this.pods.delete(name);
          return [200, {}];
        },
      ],
    ];
  }

  async #exec(socket: WebSocket, request: IncomingMessage): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://stand-in");
    const pod = this.#find(/\/pods\/([\w-]+)\/exec$/.exec(pathname)?.[1] ?? "");
    socket.pause();
    const { child } = await pod.exec(searchParams.get("container") ?? "", searchParams.getAll("command"));
    const send = (channel: number, data: Buffer): void =>
      socket.send(Buffer.concat([Buffer.of(channel), data]));
    child.stdin.on("error", () => {});
    child.stdout.on("data", (data) => send(CHANNEL.stdout, data));
    child.stderr.on("data", (data) => send(CHANNEL.stderr, data));
    child.once("close", () => {
      send(CHANNEL.status, Buffer.from('{"status":"Success"}'));
      socket.close();
    });
    socket.on("message", (data: Buffer) => {
      if (data[0] === CHANNEL.stdin) child.stdin.write(data.subarray(1));
      if (data[0] === CHANNEL.close) child.stdin.end();
    });
    socket.once("close", () => child.stdin.end());
    socket.resume();
  }
}
