import { readFileSync } from "node:fs";
import { CoreV1Api, loadYaml, RbacAuthorizationV1Api } from "@kubernetes/client-node";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { createSandboxProvider, type ProviderOptions } from "../../index.ts";
import { type RealApiServer, startRealApiServer } from "../../testing/real-api-server.ts";
import { findProgram } from "../local-shell.ts";
import { Cluster } from "./cluster.ts";
import { joiningContainer, podMounts, sandboxPod } from "./pod.ts";

const installed = findProgram("kube-apiserver") && findProgram("etcd");
const namespace = "sandboxes";
const spec = {
  mounts: [{ source: "/clone", target: "/workspace", readOnly: false }],
  network: { mode: "none" },
  limits: { memoryMb: 256.5, cpus: 0.05 },
  services: [
    { name: "My_DB!", image: "postgres:17", env: { POSTGRES_PASSWORD: "x" }, healthCheck: "pg_isready" },
  ],
  registryLogins: [{ registry: "registry.test", username: "u", password: "p" }],
};

describe.skipIf(!installed)(
  `a real API server${installed ? "" : " (skipped: kube-apiserver and etcd are not on PATH)"}`,
  () => {
    let server: RealApiServer;
    let admin: CoreV1Api;
    let options: ProviderOptions;
    let refusalWithoutRole: Error;

    beforeAll(async () => {
      server = await startRealApiServer();
      admin = server.admin.makeApiClient(CoreV1Api);
      const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
      await admin.createNamespace({ body: { metadata: { name: namespace, labels } } });
      await admin.createNamespacedServiceAccount({ namespace, body: { metadata: { name: "default" } } });
      const kubernetes = { kubeconfig: server.workerKubeconfig };
      options = {
        choice: "kubernetes",
        installationId: "an installation",
        workerId: "host:1",
        defaultImage: "sandbox:1",
        kubernetes,
      };
      refusalWithoutRole = await createSandboxProvider(options).catch((error) => error);

      // The worker gets exactly the role that the manual gives it.
      const manual = readFileSync(new URL("../../../../../docs/sandboxes.md", import.meta.url), "utf8");
      const role = loadYaml(/```yaml\s(.*?)```/s.exec(manual)[1]);
      const rbac = server.admin.makeApiClient(RbacAuthorizationV1Api);
      await rbac.createNamespacedRole({ namespace, body: role });
      const binding = {
        metadata: role.metadata,
        roleRef: { kind: "Role", name: role.metadata.name },
        subjects: [{ kind: "User", name: "worker" }],
      };
      await rbac.createNamespacedRoleBinding({ namespace, body: binding });
      await vi.waitFor(() => createSandboxProvider(options), { timeout: 30_000 });
    }, 240_000);
    afterAll(() => server?.close());

    test("a worker without the role is told what it may not do", () => {
      expect(refusalWithoutRole.message).toMatch(/cannot create resource "networkpolicies".*role/);
    });

    test("a pod with a service and a login is admitted as restricted, and removed on a stop", async () => {
      const stop = new AbortController();
      const provider = await createSandboxProvider(options);
      const onProgress = (note) => stop.abort(new Error(note));
      await expect(provider.start({ ...spec, signal: stop.signal, onProgress })).rejects.toThrow(
        "Starting the pod.",
      );
      expect((await admin.listNamespacedPod({ namespace })).items).toEqual([]);
      expect((await admin.listNamespacedSecret({ namespace })).items).toEqual([]);
    });

    test("the same pod without its security settings is refused", async () => {
      const body = sandboxPod({ name: "lax", image: "sandbox:1", labels: {} }, spec);
      body.spec.containers[0].securityContext = undefined;
      await expect(admin.createNamespacedPod({ namespace, body })).rejects.toThrow(/violates PodSecurity/);
    });

    test("subagents can join a pod, the role allows a shell, and the pod can be reaped", async () => {
      const cluster = new Cluster(options.kubernetes);
      const body = sandboxPod(
        { name: "parent", image: "sandbox:1", labels: { "rbs.installation": "reaped" } },
        spec,
      );
      await cluster.core.createNamespacedPod({ namespace, body, fieldValidation: "Strict" });
      const mounts = [{ ...spec.mounts[0], readOnly: true }];
      for (const name of ["one", "two"])
        await cluster.addContainer(
          "parent",
          joiningContainer(name, "sandbox:1", mounts, podMounts(spec.mounts)),
        );
      expect(
        (await admin.readNamespacedPod({ namespace, name: "parent" })).spec.ephemeralContainers,
      ).toHaveLength(2);
      // 400 is "the pod has no node", which comes after the role is checked; a missing right would be 403.
      await expect(cluster.openShell("parent", "one")).rejects.toMatchObject({
        message: expect.stringContaining("400"),
      });
      expect(await (await createSandboxProvider({ ...options, installationId: "reaped" })).reap([])).toBe(1);
    });
  },
);
