import { z } from "zod";
import { WEBHOOK_EVENTS } from "../webhooks/read-happening.ts";
import { webUrlOf } from "./hosts.ts";
import { octokitClass } from "./octokit.ts";

export const AppCredentials = z.object({
  id: z.number(),
  slug: z.string(),
  url: z.string(),
  privateKey: z.string(),
  webhookSecret: z.string(),
});
export type AppCredentials = z.infer<typeof AppCredentials>;

/** Without `workflows`: an agent that could edit a workflow could read the repository's CI secrets. */
const PERMISSIONS = {
  actions: "write",
  checks: "write",
  contents: "write",
  issues: "write",
  metadata: "read",
  pull_requests: "write",
  statuses: "read",
};

export interface ManifestRequest {
  apiUrl: string;
  name: string;
  organization?: string;
  dashboardUrl: string;
  webhookUrl: string;
  redirectUrl: string;
  state: string;
}

/** The browser posts `manifest` to `action`, and GitHub sends it back with a code. */
export function manifestForm(request: ManifestRequest): { action: string; manifest: string } {
  const owner = request.organization ? `/organizations/${encodeURIComponent(request.organization)}` : "";
  const manifest = {
    name: request.name,
    url: request.dashboardUrl,
    hook_attributes: { url: request.webhookUrl },
    redirect_url: request.redirectUrl,
    setup_url: request.redirectUrl,
    public: false,
    default_permissions: PERMISSIONS,
    default_events: WEBHOOK_EVENTS,
  };
  const action = `${webUrlOf(request.apiUrl)}${owner}/settings/apps/new?state=${encodeURIComponent(request.state)}`;
  return { action, manifest: JSON.stringify(manifest) };
}

export async function exchangeManifestCode(apiUrl: string, code: string): Promise<AppCredentials> {
  const { data } = await new (octokitClass(apiUrl))().rest.apps.createFromManifest({ code });
  const { id, slug, html_url, pem, webhook_secret } = data;
  return AppCredentials.parse({
    id,
    slug,
    url: html_url,
    privateKey: pem,
    webhookSecret: webhook_secret ?? "",
  });
}
