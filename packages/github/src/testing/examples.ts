import { createRequire } from "node:module";

interface Examples {
  name: string;
  examples: Record<string, unknown>[];
}

/** Every payload in `@octokit/webhooks-examples`. */
export function exampleDeliveries(): { event: string; payload: Record<string, unknown> }[] {
  const events: Examples[] = createRequire(import.meta.url)("@octokit/webhooks-examples");
  return events.flatMap(({ name, examples }) => examples.map((payload) => ({ event: name, payload })));
}
