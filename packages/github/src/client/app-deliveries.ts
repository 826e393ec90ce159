import type { Octokit } from "octokit";

export interface ListedDelivery {
  id: number | bigint;
  guid: string;
  event: string;
}

/** What GitHub tried to send the App since then, oldest first, each once. */
export async function deliveriesSince(app: Octokit, since: Date): Promise<ListedDelivery[]> {
  const found = new Map<string, ListedDelivery>();
  for await (const { data } of app.paginate.iterator("GET /app/hook/deliveries", { per_page: 100 })) {
    const recent = data.filter(({ delivered_at }) => new Date(delivered_at) >= since);
    for (const { id, guid, event } of recent) found.set(guid, { id, guid, event });
    if (recent.length < data.length) break;
  }
  return [...found.values()].reverse();
}

export async function payloadOfDelivery(app: Octokit, { id }: ListedDelivery): Promise<object> {
  // Ids have outgrown JavaScript's numbers, so this one goes into the path as text.
  const { data } = await app.request(`GET /app/hook/deliveries/${id}`);
  return data.request.payload ?? {};
}
