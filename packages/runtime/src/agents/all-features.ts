import type { Feature } from "../feature.ts";
import * as features from "../features.ts";

/** In the order of their exported names, which every process agrees on. */
export function allFeatures(): Feature[] {
  return Object.entries<Feature>(features)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, feature]) => feature);
}
