import { writeFile } from "node:fs/promises";

/** Points the client at a test's own server, so that it never looks for a cluster. */
export async function writeKubeconfig(path: string, server: string, token: string): Promise<string> {
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "test",
    clusters: [{ name: "test", cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace: "sandboxes" } }],
  };
  await writeFile(path, JSON.stringify(config));
  return path;
}
