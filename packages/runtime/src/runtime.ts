import { mkdir } from "node:fs/promises";
import { createModelClient, type ModelClient } from "@rbs/agent";
import { createSandboxProvider, type SandboxProvider } from "@rbs/sandbox";
import { type Database, openDatabase, sendSignal, settingOrInit } from "@rbs/store";
import { destination, type Logger, pino } from "pino";
import { newId } from "./ids.ts";
import { secretKeyIn } from "./secret-key.ts";
import { maskLogLine } from "./secrets/log-masking.ts";
import type { Settings } from "./settings.ts";

export const VERSION = "0.1.0";

/** What one process shares between its sessions, its API and its worker. */
export interface Runtime {
  /** Names this process, and its worker if it runs one. */
  id: string;
  installationId: string;
  version: string;
  settings: Settings;
  secretKey: string;
  db: Database;
  logger: Logger;
  model: ModelClient;
  /** Rejects with the way to mend it while there is no backend. */
  sandboxes(): Promise<SandboxProvider>;
  /** Registers something to end before the database closes. */
  onClose(work: () => unknown): void;
  close(): Promise<void>;
}

export interface RuntimeOptions {
  onProgress?: (message: string) => void;
}

export async function openRuntime(settings: Settings, { onProgress }: RuntimeOptions = {}): Promise<Runtime> {
  await mkdir(settings.home, { recursive: true, mode: 0o700 });
  const secretKey = settings.secretKey ?? (await secretKeyIn(settings.home));
  const db = await openDatabase({
    url: settings.databaseUrl,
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
  const model = createModelClient({
    ...settings.modelClient,
    onRateLimited: (untilMs) => void sendSignal(db, "rateLimit", { untilMs }).catch(() => {}),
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
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  const onClose = (work: () => unknown): void => void closers.push(work);
  return {
    id,
    installationId,
    version: VERSION,
    settings,
    secretKey,
    db,
    logger,
    model,
    sandboxes,
    onClose,
    close,
  };
}

/** Gives each runtime its own copy of something, made on first use. */
export function perRuntime<Value>(make: (runtime: Runtime) => Value): (runtime: Runtime) => Value {
  const values = new WeakMap<Runtime, { value: Value }>();
  return (runtime) => {
    const held = values.get(runtime) ?? { value: make(runtime) };
    values.set(runtime, held);
    return held.value;
  };
}
