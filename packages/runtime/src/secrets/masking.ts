import { createMasker, type Masker } from "@rbs/agent";
import type { Runtime } from "../runtime.ts";

/** The values that must appear in no event, live output, comment or pushed commit of a repository. */
export async function secretValuesOf(runtime: Runtime, _repositoryId: string): Promise<string[]> {
  const { modelClient, github } = runtime.settings;
  // A short key is a test's or a gateway's placeholder, and may be an ordinary word.
  return [modelClient.apiKey, github.token].filter(
    (value): value is string => value !== undefined && value.length >= 20,
  );
}

export async function maskerFor(runtime: Runtime, repositoryId: string): Promise<Masker> {
  return createMasker(await secretValuesOf(runtime, repositoryId));
}
