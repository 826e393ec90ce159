import { chargeScan, chargeSteps } from "../limits.ts";

/** Up to this length, the engine's own search is fast even on its worst input. */
const SHORT_NEEDLE = 32;
const COMPARISONS_PER_STEP = 16;

/** The first index of `needle` at or after `from`, or -1. */
export function search(text: string, needle: string, from = 0): number {
  const found =
    needle.length <= SHORT_NEEDLE
      ? text.indexOf(needle, from)
      : searchInLinearTime(text, needle, from, false);
  chargeScan((found < 0 ? text.length : found) - from);
  return found;
}

/** The last index of `needle`, or -1. */
export function searchBackwards(text: string, needle: string): number {
  const found =
    needle.length <= SHORT_NEEDLE ? text.lastIndexOf(needle) : searchInLinearTime(text, needle, 0, true);
  chargeScan(text.length - Math.max(found, 0));
  return found;
}

/** Knuth-Morris-Pratt. The engine's search can take needle × text, and cannot be interrupted. */
function searchInLinearTime(text: string, needle: string, from: number, backwards: boolean): number {
  if (needle.length > text.length - from) return -1;
  const at = (s: string, index: number): number => s.charCodeAt(backwards ? s.length - 1 - index : index);
  const borders = new Int32Array(needle.length);
  let matched = 0;
  const consume = (char: number, index: number): void => {
    if (index % COMPARISONS_PER_STEP === 0) chargeSteps(1);
    while (matched > 0 && at(needle, matched) !== char) matched = borders[matched - 1] ?? 0;
    if (at(needle, matched) === char) matched++;
  };
  for (let index = 1; index < needle.length; index++) {
    consume(at(needle, index), index);
    borders[index] = matched;
  }
  matched = 0;
  for (let index = from; index < text.length; index++) {
    consume(at(text, index), index);
    if (matched === needle.length) return backwards ? text.length - 1 - index : index + 1 - matched;
  }
  return -1;
}
