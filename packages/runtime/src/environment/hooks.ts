import type { Checkout } from "@rbs/git";
import type { Mount, Sandbox } from "@rbs/sandbox";
import type { Clone } from "./clone.ts";
import type { ReadyClone } from "./ready-clone.ts";
import type { EnvironmentSpec } from "./spec.ts";

export interface EnvironmentHooks {
  name: string;
  /** More folders for an agent's sandbox. `folder` holds its clone on the worker. */
  mounts?(spec: EnvironmentSpec, folder: string, readOnly: boolean): Mount[];
  /** May hand over a clone that was made ahead with this cached set-up, in place of a new one. */
  takeReadyClone?(spec: EnvironmentSpec, setupId: string): ReadyClone | undefined;
  /** Hears that a clone has been set up, which is a sign that the repository will need another. */
  onSetUp?(spec: EnvironmentSpec): void;
  /** Runs in a new sandbox, before the set-up. */
  prepareSandbox?(spec: EnvironmentSpec, sandbox: Sandbox): Promise<void>;
  /** Runs on a new clone of a repository that has no set-up command. */
  addDependencies?(spec: EnvironmentSpec, clone: Clone, checkout: Checkout): Promise<void>;
}

export function environmentHooks({ runtime }: EnvironmentSpec): readonly EnvironmentHooks[] {
  return runtime.features;
}

export function featureMounts(spec: EnvironmentSpec, folder: string, readOnly: boolean): Mount[] {
  return environmentHooks(spec).flatMap((feature) => feature.mounts?.(spec, folder, readOnly) ?? []);
}
