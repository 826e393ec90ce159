import { chromium, type Page } from "@playwright/test";
import { indexEvents } from "@rbs/store";
import { findChromium } from "../../e2e/support/chromium.ts";
import { type Measurement, median, timeMs } from "../measurement.ts";
import { REPOSITORY, startInstallation } from "./installation.ts";

const SIZES = { short: 500, long: 50_000 };
const ROUNDS = 7;
const SCROLLS = 40;

type Size = keyof typeof SIZES;

function countNodes(page: Page): Promise<number> {
  return page.locator("*").count();
}

/** Usable: the last step is on the screen, and a click opens its call. */
async function openTranscript(page: Page, size: Size): Promise<void> {
  await page.goto(`/sessions/${size}`);
  await page.getByText("Step last:").waitFor();
  await page.locator("article button[aria-expanded=false]").last().click();
  await page.locator("article button[aria-expanded=true]").waitFor();
}

async function mostNodesWhileScrolling(page: Page): Promise<number> {
  await page.getByText("Step last:").hover();
  let most = await countNodes(page);
  for (let scroll = 0; scroll < SCROLLS; scroll++) {
    await page.mouse.wheel(0, -3000);
    await page.waitForTimeout(100);
    most = Math.max(most, await countNodes(page));
  }
  return most;
}

export async function measureLongSession(): Promise<Measurement[]> {
  const installation = await startInstallation(async (history, db) => {
    for (const [id, events] of Object.entries(SIZES)) await history.addSession(id, REPOSITORY, events);
    await indexEvents(db, Number.POSITIVE_INFINITY);
  });
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    const storageState = await installation.admin.http.storageState();
    const page = await browser.newPage({
      baseURL: installation.url,
      storageState,
      viewport: { width: 1440, height: 900 },
    });
    page.setDefaultTimeout(120_000);
    const views: Record<string, (size: Size) => Promise<void>> = {
      transcript: (size) => openTranscript(page, size),
      async overview(size) {
        await page.goto(`/sessions/${size}?tab=overview`);
        await page.getByText("Checks and tests").waitFor();
      },
      async timeline(size) {
        await page.goto(`/sessions/${size}?tab=timeline`);
        await page.locator("[data-lane] a").first().waitFor();
      },
    };
    await openTranscript(page, "short");

    const measurements: Measurement[] = [];
    const nodes: Record<Size, number[]> = { short: [], long: [] };
    for (const [name, open] of Object.entries(views)) {
      const times: Record<Size, number[]> = { short: [], long: [] };
      for (let round = 0; round < ROUNDS; round++)
        for (const size of ["short", "long"] as const) {
          times[size].push(await timeMs(() => open(size)));
          if (round === 0)
            nodes[size].push(
              await (name === "transcript" ? mostNodesWhileScrolling(page) : countNodes(page)),
            );
        }
      const [short, long] = [median(times.short), median(times.long)];
      measurements.push({
        name: `${name === "transcript" ? "Open" : "Reopen"} the ${name} of 50,000 events, against 500`,
        value: long / short,
        target: { atMost: 2 },
        detail: `${long.toFixed(0)} ms against ${short.toFixed(0)} ms; first visit ${times.long[0]?.toFixed(0)} ms against ${times.short[0]?.toFixed(0)} ms`,
      });
    }
    const detail = `transcript while scrolling, overview, timeline: ${nodes.long.join(", ")} against ${nodes.short.join(", ")}`;
    return [
      ...measurements,
      {
        name: "Elements on a page of 50,000 events",
        value: Math.max(...nodes.long),
        unit: "nodes",
        target: { atMost: 3000 },
        detail,
      },
    ];
  } finally {
    await browser.close();
    await installation.close();
  }
}
