import type { V1Pod } from "@kubernetes/client-node";

export type PodState =
  | { kind: "running" }
  | { kind: "waiting"; note: string }
  | { kind: "failed"; note: string; logOf?: { container: string; previous: boolean } };

const HOPELESS = [
  "ErrImagePull",
  "ImagePullBackOff",
  "ErrImageNeverPull",
  "InvalidImageName",
  "CreateContainerConfigError",
  "CreateContainerError",
];

/** Whether `container` runs yet, and if it never will, why. */
export function stateOf({ status = {} }: V1Pod, container: string): PodState {
  const own = [...(status.containerStatuses ?? []), ...(status.ephemeralContainerStatuses ?? [])].filter(
    ({ name }) => name === container,
  );
  if (own[0]?.state?.running) return { kind: "running" };
  // Once the pod runs, a service's troubles are no reason to turn a subagent away.
  const services = status.phase === "Running" ? [] : (status.initContainerStatuses ?? []);
  for (const { name, state, lastState } of [...services, ...own]) {
    const ended = state?.terminated ?? lastState?.terminated;
    if (ended) {
      const note = `${name} stopped with status ${ended.exitCode}${ended.message ? ` (${ended.message})` : ""}`;
      return { kind: "failed", note, logOf: { container: name, previous: !state?.terminated } };
    }
    const { reason = "", message = "" } = state?.waiting ?? {};
    if (HOPELESS.includes(reason)) return { kind: "failed", note: `${name}: ${reason}: ${message}` };
  }
  if (status.phase === "Failed" || status.phase === "Succeeded")
    return { kind: "failed", note: status.message ?? "its pod has ended" };
  const unscheduled = status.conditions?.find(
    ({ type, status }) => type === "PodScheduled" && status === "False",
  );
  return {
    kind: "waiting",
    note: unscheduled ? `Waiting for a node: ${unscheduled.message}` : "Starting the pod.",
  };
}
