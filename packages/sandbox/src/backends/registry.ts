import type { RegistryLogin } from "../types.ts";

const HUB = "docker.io";
const HUB_ALIASES = ["index.docker.io", "registry-1.docker.io"];
const HUB_ADDRESS = "https://index.docker.io/v1/";

function canonicalRegistry(text: string): string {
  const [host = ""] = text
    .trim()
    .toLowerCase()
    .replace(/^https?:\/\//, "")
    .split("/");
  return HUB_ALIASES.includes(host) ? HUB : host;
}

/** The name under which Docker and Kubernetes file a login. */
export function serverAddress({ registry }: RegistryLogin): string {
  const host = canonicalRegistry(registry);
  return host === HUB ? HUB_ADDRESS : host;
}

/** A login goes to its own registry and no other. */
export function loginFor(image: string, logins: RegistryLogin[] = []): RegistryLogin | undefined {
  const [first = "", ...rest] = image.split("/");
  const namesRegistry = rest.length > 0 && (/[.:]/.test(first) || first === "localhost");
  const registry = namesRegistry ? canonicalRegistry(first) : HUB;
  return logins.find((login) => canonicalRegistry(login.registry) === registry);
}
