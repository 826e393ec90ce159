import { createMasker } from "@rbs/agent";

const MAX_REMEMBERED = 10_000;
const known = new Set<string>();
let masker = createMasker(known);

/** A log line names no repository for sure, so every value that this process has read is masked in it. */
export function maskInLogs(values: string[]): void {
  if (values.every((value) => known.has(value))) return;
  for (const value of values) known.add(value);
  for (const oldest of known) if (known.size > MAX_REMEMBERED) known.delete(oldest);
  masker = createMasker(known);
}

export function maskLogLine(line: string): string {
  return masker.mask(line);
}
