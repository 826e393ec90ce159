import { AgentFailure } from "@rbs/agent";
import type { Network } from "@rbs/sandbox";
import type { Clone } from "./clone.ts";
import type { CommandLog } from "./prepare.ts";
import { setupNetwork } from "./sandbox-spec.ts";
import { digestOf } from "./setup-inputs.ts";
import type { EnvironmentSpec } from "./spec.ts";

const REFUSAL_ADVICE =
  "[After an agent's changes, the set-up reaches only the hosts that it uses on the base. An admin can allow others in the repository's network settings.]";

/**
 * Whether a `host:port` that the base asks for stays open to a rerun even at a private address, as a company's
 * registry has. Bare addresses, the machine itself and port 80, where clouds hand out credentials, need an admin's word.
 */
export function mayBePrivateRegistry(target: string): boolean {
  return !/^([\d.]+|\[.*\]|(.*\.)?localhost):\d+$|:80$/.test(target);
}

function withPrivateHosts(spec: EnvironmentSpec, hosts: string[]): EnvironmentSpec {
  const { repository } = spec;
  const privateHosts = [...repository.settings.privateHosts, ...hosts];
  return { ...spec, repository: { ...repository, settings: { ...repository.settings, privateHosts } } };
}

/**
 * Gives a run of the set-up its network. Where agents have none, a run on their changes executes their code,
 * and so reaches only the private hosts and those that the set-up asks for on the base.
 */
export async function withSetupNetwork(
  spec: EnvironmentSpec,
  clone: Clone,
  on: "base" | "changes",
  run: (network: Network) => Promise<CommandLog>,
): Promise<CommandLog> {
  const { runtime, repository, options, firstCommit } = spec;
  const { network, setupCommand, image } = repository.settings;
  if (on === "base" || network !== "none" || options.untrustedCode) {
    const isProxied = !clone.provider.sharesFolders || spec.onSetupHost;
    const isLearning = spec.onSetupHost && clone.provider.sharesFolders;
    return run(setupNetwork(isLearning ? withPrivateHosts(spec, ["*"]) : spec, isProxied ? ["*"] : null));
  }

  let wasRefused = false;
  const runWith = (hosts: string[], log: EnvironmentSpec["log"]): Promise<CommandLog> => {
    wasRefused = false;
    const noting: EnvironmentSpec["log"] = (event) => {
      wasRefused = true;
      log(event);
    };
    const registries = clone.provider.sharesFolders ? hosts.filter(mayBePrivateRegistry) : [];
    return run(setupNetwork(withPrivateHosts({ ...spec, log: noting }, registries), hosts));
  };

  const known = runtime.caches.setupHosts;
  const key = digestOf([repository.id, firstCommit, setupCommand, image]);
  let hosts = known.get(key);
  if (!hosts) {
    // Finding the hosts costs a whole set-up, which is spared where this run needs none.
    const offline = await runWith([], () => {});
    if (!wasRefused) return offline;
    const found = await hostsUsedOnBase(spec, clone);
    hosts = found.hosts;
    if (found.isComplete) known.set(key, hosts);
  }
  const log = await runWith(hosts, spec.log);
  return log.ok || !wasRefused ? log : { ...log, output: `${log.output}\n${REFUSAL_ADVICE}` };
}

/** Runs the set-up from nothing, on files that no agent has changed. */
async function hostsUsedOnBase(
  spec: EnvironmentSpec,
  clone: Clone,
): Promise<{ hosts: string[]; isComplete: boolean }> {
  const { repository } = spec;
  const settings = { ...repository.settings, services: [], startCommand: "", linkedRepositories: [] };
  const hosts = new Set<string>();
  spec.onProgress("Running the set-up on the base, to learn which hosts it needs.\n");
  try {
    await clone.tryBase({
      ...spec,
      repository: { ...repository, settings },
      log() {},
      onSetupHost: (host) => hosts.add(host),
    });
    return { hosts: [...hosts], isComplete: true };
  } catch (error) {
    if (!(error instanceof AgentFailure)) throw error;
    return { hosts: [...hosts], isComplete: false };
  }
}
