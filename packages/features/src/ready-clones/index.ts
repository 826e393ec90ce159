export { readyClonesFeature } from "./feature.ts";
