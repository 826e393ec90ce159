import type { FetchLike, OAuthTokens } from "@modelcontextprotocol/client";
import { createMasker } from "@rbs/agent";
import { type BeginMcpLogin, messageOf } from "@rbs/protocol";
import { type Grant, type Registration, secretsOf } from "./stored-logins.ts";

export const REQUEST_MS = 15_000;
const RENEW_EARLY_MS = 60_000;
const FORMER_TOKENS = 10;
const MAX_REASON = 500;

/** It is slow to load, and most installations have no login. */
export function mcpSdk(): Promise<typeof import("@modelcontextprotocol/client")> {
  return import("@modelcontextprotocol/client");
}

function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** An MCP server names its own authorization server. Only one on this machine may name another that is. */
export function requireSafeAddress(address: string | URL, serverUrl: string): void {
  const url = new URL(address);
  const isSafe = isLoopback(url)
    ? isLoopback(new URL(serverUrl)) && /^https?:$/.test(url.protocol)
    : url.protocol === "https:";
  if (!isSafe) throw new Error(`${url.protocol}//${url.host} is not an https address of another machine`);
}

export function guardedFetch(serverUrl: string): FetchLike {
  // One limit for all of a task's requests, so that a refresh ends before its lease does.
  const signal = AbortSignal.timeout(REQUEST_MS);
  return async (url, init) => {
    requireSafeAddress(url, serverUrl);
    return fetch(url, { ...init, redirect: "manual", signal });
  };
}

/** A server's error may quote what it was sent. */
export function reasonOf(error: unknown, secrets: string[] = []): string {
  const cause = error instanceof TypeError ? (error.cause ?? error) : error;
  return createMasker(secrets).mask(messageOf(cause)).slice(0, MAX_REASON).replace(/\.$/, "");
}

/** Finds the MCP server's authorization server, and registers there unless the admin has given a client id. */
export async function register(
  { url, clientId, clientSecret, scope: givenScope }: BeginMcpLogin,
  redirectUri: string,
): Promise<{ registration: Registration; scope: string | undefined }> {
  const { checkResourceAllowed, discoverOAuthServerInfo, extractWWWAuthenticateParams, registerClient } =
    await mcpSdk();
  const fetchFn = guardedFetch(url);
  const refusal = await fetchFn(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  await refusal.body?.cancel();
  const challenge = extractWWWAuthenticateParams(refusal);
  const { authorizationServerMetadata: metadata, resourceMetadata } = await discoverOAuthServerInfo(url, {
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    fetchFn,
  });
  if (!metadata) throw new Error("it names no OAuth authorization server. Check the address");
  for (const endpoint of [metadata.authorization_endpoint, metadata.token_endpoint])
    requireSafeAddress(endpoint, url);
  const resource = resourceMetadata?.resource ?? url;
  if (!checkResourceAllowed({ requestedResource: url, configuredResource: resource }))
    throw new Error(`it asks for a token that is meant for another server, ${resource}`);

  const scope = givenScope || challenge.scope || resourceMetadata?.scopes_supported?.join(" ") || undefined;
  if (!clientId && !metadata.registration_endpoint)
    throw new Error(
      `${metadata.issuer} lets no client register itself. Register one there with the redirect address ${redirectUri}, and give its client id`,
    );
  const clientMetadata = {
    client_name: "RBS Teams",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
  };
  const clientInformation = clientId
    ? { client_id: clientId, client_secret: clientSecret || undefined }
    : await registerClient(metadata.issuer, { metadata, clientMetadata, scope, fetchFn });
  return { registration: { metadata, clientInformation, resource }, scope };
}

export function grantWith(earlier: Registration & Partial<Grant>, tokens: OAuthTokens): Grant {
  // It goes into a header, and the error for one that cannot would quote it.
  if (!/^[!-~]+$/.test(tokens.access_token))
    throw new Error("its access token has characters that no header can hold");
  const lifeMs = tokens.expires_in ? tokens.expires_in * 1000 : undefined;
  const expiresAt = lifeMs && Date.now() + lifeMs;
  return {
    ...earlier,
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token ?? earlier.refreshToken,
    expiresAt,
    renewAt: lifeMs && expiresAt && expiresAt - Math.min(RENEW_EARLY_MS, lifeMs / 2),
    formerTokens: secretsOf(earlier).slice(0, FORMER_TOKENS),
  };
}

/** Asks the authorization server to end the grant (RFC 7009). False if it did not confirm that. */
export async function revoke(serverUrl: string, grant: Grant): Promise<boolean> {
  const { metadata, clientInformation } = grant;
  const endpoint = "revocation_endpoint" in metadata ? metadata.revocation_endpoint : undefined;
  if (typeof endpoint !== "string") return false;
  const { client_id, client_secret = "" } = clientInformation;
  const { selectClientAuthMethod } = await mcpSdk();
  const method = selectClientAuthMethod(
    clientInformation,
    metadata.token_endpoint_auth_methods_supported ?? [],
  );
  const basic = Buffer.from(`${client_id}:${client_secret}`).toString("base64");
  const send = guardedFetch(serverUrl);
  const revokeOne = async (token: string): Promise<boolean> => {
    const response = await send(endpoint, {
      method: "POST",
      headers: method === "client_secret_basic" ? { authorization: `Basic ${basic}` } : {},
      body: new URLSearchParams({
        token,
        client_id,
        ...(method === "client_secret_post" && { client_secret }),
      }),
    });
    await response.body?.cancel();
    return response.ok;
  };
  // The refresh token decides, because some servers cannot revoke an access token.
  const tokens = [grant.refreshToken ?? [], grant.accessToken].flat();
  const [isRevoked = false] = await Promise.all(tokens.map((token) => revokeOne(token).catch(() => false)));
  return isRevoked;
}
