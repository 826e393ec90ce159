import { BubblewrapProvider } from "./backends/bubblewrap/provider.ts";
import { HostProvider } from "./backends/host.ts";
import { messageOf, SandboxStartError } from "./errors.ts";
import type { ProviderOptions, SandboxProvider } from "./types.ts";

/** Rejects with `SandboxStartError` if the chosen backend cannot be used on this machine. */
export async function createSandboxProvider(options: ProviderOptions): Promise<SandboxProvider> {
  switch (options.choice) {
    case "auto":
      return firstUsable(options);
    case "docker":
      return (await import("./backends/docker/provider.ts")).DockerProvider.connect(options);
    case "kubernetes":
      return (await import("./backends/kubernetes/provider.ts")).KubernetesProvider.connect(options);
    case "bubblewrap":
      return provenBubblewrap(options);
    case "host":
      return new HostProvider();
    default:
      throw new SandboxStartError(
        `There is no sandbox backend "${options.choice}". Use auto, docker, bubblewrap, kubernetes or host.`,
      );
  }
}

async function firstUsable(options: ProviderOptions): Promise<SandboxProvider> {
  const faults: string[] = [];
  for (const choice of ["docker", "bubblewrap"] as const) {
    try {
      return await createSandboxProvider({ ...options, choice });
    } catch (error) {
      faults.push(`- ${messageOf(error)}`);
    }
  }
  throw new SandboxStartError(
    `No sandbox can run here. Mend one of these:\n${faults.join("\n")}\n` +
      "To run agents with no isolation at all, set RBS_SANDBOX=host.",
  );
}

/** Bubblewrap is often installed where the kernel does not let it work. */
async function provenBubblewrap({ containerRuntime }: ProviderOptions): Promise<SandboxProvider> {
  if (containerRuntime)
    throw new SandboxStartError(
      `Bubblewrap cannot use the container runtime "${containerRuntime}". Use Docker, or unset it.`,
    );
  const provider = new BubblewrapProvider();
  try {
    await (await provider.start({ mounts: [], network: { mode: "none" } })).close();
  } catch (error) {
    throw new SandboxStartError(
      `${messageOf(error)} Bubblewrap needs unprivileged user namespaces: docs/sandboxes.md says how to allow them.`,
      { cause: error },
    );
  }
  return provider;
}
