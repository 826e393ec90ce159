import { BubblewrapProvider } from "./backends/bubblewrap.ts";
import { HostProvider } from "./backends/host.ts";
import { SandboxStartError } from "./errors.ts";
import type { ProviderOptions, SandboxProvider } from "./types.ts";

export async function createSandboxProvider(options: ProviderOptions): Promise<SandboxProvider> {
  if (options.choice === "host") return new HostProvider();
  if (options.choice === "auto" || options.choice === "bubblewrap") return new BubblewrapProvider();
  throw new SandboxStartError(`The ${options.choice} backend is not available yet.`);
}
