import { createHash } from "node:crypto";
import { type Happening, isSigned, readHappening, readPayload, threadOf } from "@rbs/github";
import { requeueDelivery, saveDelivery } from "@rbs/store";
import { perRuntime, type Runtime } from "../../runtime.ts";
import { connectionOf } from "../connection.ts";
import { wakeQueue } from "../lanes.ts";

export interface Webhook {
  id: string | undefined;
  event: string | undefined;
  signature: string | undefined;
  body: Uint8Array;
}

export type Reception =
  { accepted: false; reason: string } | { accepted: true; id: string; isRepeat: boolean; reason: string };

/** Work starts once deliveries have paused for this long, so that it does not slow the answers to a burst. */
const QUIET_MS = 50;
const LONGEST_DELAY_MS = 3000;

export async function webhookSecrets(runtime: Runtime): Promise<string[]> {
  const { app } = await connectionOf(runtime);
  return [runtime.settings.github.webhookSecret, app?.webhookSecret].filter((secret): secret is string =>
    Boolean(secret),
  );
}

/** Checks and stores a delivery, and does none of its work. */
export async function receiveWebhook(
  runtime: Runtime,
  { id, event = "", signature, body }: Webhook,
): Promise<Reception> {
  const secrets = await webhookSecrets(runtime);
  if (secrets.length === 0)
    return {
      accepted: false,
      reason: "No webhook secret is set. Create the GitHub App, or set RBS_GITHUB_WEBHOOK_SECRET.",
    };
  if (!isSigned(secrets, body, signature))
    return { accepted: false, reason: "X-Hub-Signature-256 is missing, or was made with another secret." };
  const { json, value } = readPayload(body);
  const name = id?.slice(0, 200) || createHash("sha256").update(event).update(body).digest("hex");
  return { accepted: true, id: name, ...(await storeDelivery(runtime, name, event, value, json)) };
}

export async function storeDelivery(
  runtime: Runtime,
  id: string,
  event: string,
  payload: object,
  json = JSON.stringify(payload),
): Promise<{ isRepeat: boolean; reason: string }> {
  const { happening, reason, ...summary } = readHappening(event, payload);
  const isNew = await saveDelivery(runtime.db, {
    id,
    event,
    ...summary,
    lane: happening ? laneOf(happening) : "",
    status: happening ? "queued" : "ignored",
    reason: reason ?? "",
    payload: happening && json,
  });
  if (happening) wakerOf(runtime)();
  return {
    isRepeat: !isNew,
    reason: isNew ? (reason ?? "Queued.") : "This delivery has been received before.",
  };
}

/** What must be handled in order: one thread, one commit's checks, or a repository's other events. */
function laneOf(happening: Happening): string {
  const part = happening.kind === "check" ? `@${happening.commit}` : `#${threadOf(happening)?.number ?? ""}`;
  return happening.repository.toLowerCase() + part;
}

const wakerOf = perRuntime((runtime) => {
  let timer: NodeJS.Timeout | undefined;
  let waitingSince = 0;
  const wake = (): void => {
    timer = undefined;
    // The workers' own sweep finds the deliveries if this fails.
    wakeQueue(runtime.db.pool, "deliveries").catch(() => {});
  };
  runtime.onClose(() => clearTimeout(timer));
  return (): void => {
    if (!timer) [timer, waitingSince] = [setTimeout(wake, QUIET_MS), Date.now()];
    else if (Date.now() - waitingSince < LONGEST_DELAY_MS) timer.refresh();
  };
});

/** Handles a delivery again, under today's settings and permissions. What it matches starts anew. */
export async function replayDelivery(runtime: Runtime, id: string): Promise<void> {
  await requeueDelivery(runtime.db, id);
  await wakeQueue(runtime.db.pool, "deliveries");
}
