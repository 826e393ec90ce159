import { defineState, type EnvironmentSpec, type Feature } from "@rbs/runtime";
import { Shelf } from "./shelf.ts";

export const readyClonesState = defineState("ready-clones", (runtime) => new Shelf(runtime));

/** A person's checkout brings a profile of its own, which must be written before the set-up is unpacked. */
function shelfFor({ runtime, options }: EnvironmentSpec): Shelf | undefined {
  return options.local ? undefined : runtime.stateOf(readyClonesState);
}

/** Keeps a clone with its set-up unpacked for each repository in use, so that the next sandbox need not wait for one. */
export const readyClonesFeature: Feature = {
  name: "ready-clones",
  state: readyClonesState,
  takeReadyClone: (spec, setupId) => shelfFor(spec)?.take(spec.repository.id, setupId),
  onSetUp(spec) {
    if (!spec.options.untrustedCode && !spec.options.workingTree) shelfFor(spec)?.restock(spec);
  },
  besideWorker: (runtime) => runtime.stateOf(readyClonesState).open(),
};
