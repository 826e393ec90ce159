import type { SearchResults } from "@rbs/protocol";
import { indexEvents } from "@rbs/store";
import { type Measurement, median, timeMs } from "../measurement.ts";
import { wordOfRank } from "./history.ts";
import { addRepository, type Installation, REPOSITORY, startInstallation } from "./installation.ts";

const EVENTS_PER_SESSION = 1000;
const OLD_REPOSITORY = "old";
const ROUNDS = 21;
const PLANTED = "parseRetryAfter in src/net/retry_after.ts";

/** From a word in most passages to one in none. The planted text is in the oldest session only. */
const WORDS: Record<string, string> = {
  "common word": wordOfRank(2),
  "word in 1 of 100": wordOfRank(230),
  "word in 1 of 400": wordOfRank(950),
  "word in 1 of 10,000": wordOfRank(23_000),
  "two words": `${wordOfRank(40)} ${wordOfRank(60)}`,
  identifier: "parseRetryAfter",
  path: "src/net/retry_after.ts",
  "no match": "nowhere",
};

const QUERIES: Record<string, string> = {
  ...Object.fromEntries(Object.entries(WORDS).map(([name, q]) => [name, `q=${encodeURIComponent(q)}`])),
  "common word in an old repository": `q=${wordOfRank(2)}&repositoryId=${OLD_REPOSITORY}`,
};

function installationOf(events: number): Promise<Installation> {
  return startInstallation(async (history, db) => {
    await addRepository(db, OLD_REPOSITORY);
    await history.addSession("oldest", OLD_REPOSITORY, EVENTS_PER_SESSION, PLANTED);
    for (let index = 1; index < events / EVENTS_PER_SESSION; index++)
      await history.addSession(`s${index}`, REPOSITORY, EVENTS_PER_SESSION);
    await indexEvents(db, Number.POSITIVE_INFINITY);
    // What autovacuum would do within a minute.
    await db.pool.query("VACUUM ANALYZE");
  });
}

export async function measureSearch(): Promise<Measurement[]> {
  const installations = await Promise.all([installationOf(100_000), installationOf(1_000_000)]);
  try {
    const results: { name: string; small: number; large: number }[] = [];
    for (const [name, q] of Object.entries(QUERIES)) {
      const times: number[][] = [[], []];
      for (let round = 0; round < ROUNDS; round++)
        for (const [index, { admin }] of installations.entries()) {
          const search = async (): Promise<void> => {
            const { hits, behind } = await admin.api<SearchResults>("GET", `/search?${q}`);
            if (behind || (hits.length === 0) !== (name === "no match"))
              throw new Error(`"${q}" gave ${hits.length} hits.`);
          };
          times[index]?.push(await timeMs(search));
        }
      const [small = 0, large = 0] = times.map(median);
      results.push({ name, small, large });
    }
    return [
      {
        name: `Search 1,000,000 events, against 100,000 (the worst of ${results.length} queries)`,
        value: Math.max(...results.map(({ small, large }) => large / small)),
        target: { atMost: 3 },
        detail: `ms: ${results.map(({ name, small, large }) => `${name} ${large.toFixed(0)}/${small.toFixed(0)}`).join(", ")}`,
      },
    ];
  } finally {
    await Promise.all(installations.map(({ close }) => close()));
  }
}
