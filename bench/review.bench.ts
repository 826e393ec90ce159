// Runs against the built product: `npm run build` first. Writing and indexing a million events takes minutes.
import type { Measurement } from "./measurement.ts";
import { measureLongSession } from "./review/long-session.ts";
import { measureSearch } from "./review/search.ts";
import { measureWatchers } from "./review/watchers.ts";

export default async function measure(): Promise<Measurement[]> {
  return [...(await measureLongSession()), ...(await measureWatchers()), ...(await measureSearch())];
}
