export { type DecodedText, decodeText, encodeText, type TextFormat } from "./encoding.ts";
export { anchorGlob, compileGlob, expandBraces, GlobError } from "./glob.ts";
export { joinInSteps } from "./join.ts";
export { forEachInSlices, runAtOnce, runInSlices } from "./slices.ts";
