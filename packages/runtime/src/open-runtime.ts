import { setMaxListeners } from "node:events";
import { mkdir } from "node:fs/promises";
import { createModelClient, ModelRouter } from "@rbs/agent";
import { gitLauncher } from "@rbs/git";
import { Refusal } from "@rbs/protocol";
import { createSandboxProvider, routeFetchThroughProxy, type SandboxProvider } from "@rbs/sandbox";
import { openDatabase, sendSignal, settingOrInit } from "@rbs/store";
import { destination, pino } from "pino";
import { builtinTools } from "./agents/toolset.ts";
import type { Feature } from "./context/feature.ts";
import { emptyCaches } from "./process/caches.ts";
import { newId } from "./process/ids.ts";
import { type Runtime, type StateDefinition, VERSION } from "./process/runtime.ts";
import { secretKeyIn } from "./process/secret-key.ts";
import type { Settings } from "./process/settings.ts";
import { maskLogLine } from "./secrets/log-masking.ts";
import { watchSecrets } from "./secrets/vault.ts";

export interface RuntimeOptions {
  /** Their hooks run in this order. */
  features: readonly Feature[];
  onProgress?: (message: string) => void;
  isShortLived?: boolean;
}

export async function openRuntime(
  settings: Settings,
  { features, onProgress, isShortLived = false }: RuntimeOptions,
): Promise<Runtime> {
  const twice = features.find(
    ({ name }, index) => features.findIndex((other) => other.name === name) < index,
  );
  if (twice) throw new Error(`Two features are named "${twice.name}".`);
  gitLauncher();
  await routeFetchThroughProxy();
  await mkdir(settings.home, { recursive: true, mode: 0o700 });
  const secretKey = settings.secretKey ?? (await secretKeyIn(settings.home));
  const db = await openDatabase({
    url: settings.databaseUrl,
    poolSize: settings.databasePoolSize,
    home: settings.home,
    onProgress,
    // A frozen worker must lose its locks before it loses its leases.
    idleInTransactionMs: Math.min(10_000, settings.leaseSeconds * 800),
  });
  const id = newId();
  const installationId = await settingOrInit(db, "installation", newId());
  const logger = pino(
    { level: settings.logLevel, base: { process: id }, hooks: { streamWrite: maskLogLine } },
    destination({ fd: 2, sync: true }),
  );
  const defaultClient = createModelClient({
    ...settings.modelClient,
    onRateLimited: (untilMs) => void sendSignal(db, "rateLimit", { untilMs }).catch(() => {}),
  });
  const model: ModelRouter = new ModelRouter({
    defaultClient,
    hasDefaultKey: settings.hasDefaultKey,
    providers: settings.providers,
    clientOptions: settings.modelClient,
    async override(name) {
      const found = await Promise.all(features.map((feature) => feature.modelOverride?.(runtime, name)));
      return found.find(Boolean);
    },
    async addedProvider(name) {
      const found = await Promise.all(features.map((feature) => feature.modelProvider?.(runtime, name)));
      return found.find(Boolean);
    },
  });

  let provider: Promise<SandboxProvider> | undefined;
  const sandboxes = (): Promise<SandboxProvider> => {
    provider ??= createSandboxProvider({ ...settings.sandbox, installationId, workerId: id }).catch(
      (error: unknown) => {
        provider = undefined;
        throw error;
      },
    );
    return provider;
  };

  const closers: (() => unknown)[] = [() => db.close()];
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const close = async (): Promise<void> => {
    closing.abort();
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  const onClose = (work: () => unknown): void => void closers.push(work);
  const states = new Map<StateDefinition<unknown>, unknown>();
  const stateOf = <State>(definition: StateDefinition<State>): State => {
    if (!states.has(definition))
      throw new Refusal("unavailable", `This process runs without the ${definition.feature} feature.`);
    return states.get(definition) as State;
  };
  const runtime: Runtime = {
    id,
    installationId,
    version: VERSION,
    isShortLived,
    settings,
    features,
    builtinTools: builtinTools(features).map(({ name, display }) => ({ name, display })),
    secretKey,
    db,
    logger,
    model,
    caches: emptyCaches(),
    stateOf,
    sandboxes,
    onClose,
    closed: closing.signal,
    close,
  };
  watchSecrets(runtime);
  for (const { state } of features) if (state) states.set(state, state.create(runtime));
  return runtime;
}
