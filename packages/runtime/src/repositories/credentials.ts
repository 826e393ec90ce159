import type { Credentials } from "@rbs/git";
import type { Repository } from "@rbs/protocol";
import type { Runtime } from "../runtime.ts";

/** The GitHub token goes only to the host that it belongs to. */
export async function credentialsFor(
  runtime: Runtime,
  repository: Pick<Repository, "url" | "github">,
): Promise<Credentials | undefined> {
  const { token, apiUrl } = runtime.settings.github;
  if (!token || !URL.canParse(repository.url)) return undefined;
  const host = apiUrl ? new URL(apiUrl).host.replace(/^api\./, "") : "github.com";
  return new URL(repository.url).host === host ? { username: "x-access-token", token } : undefined;
}
