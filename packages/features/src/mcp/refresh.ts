import { setTimeout as sleep } from "node:timers/promises";
import { newId, type Runtime } from "@rbs/runtime";
import { comparableMcpUrl } from "@rbs/workspace";
import { grantWith, guardedFetch, mcpSdk, REQUEST_MS, reasonOf, revoke } from "./authorization-server.ts";
import { mcpState } from "./state.ts";
import {
  changeStored,
  type Grant,
  grantOf,
  readLogins,
  type StoredLogin,
  sealGrant,
  secretsOf,
} from "./stored-logins.ts";

const LEASE_MS = 3 * REQUEST_MS;
const POLL_MS = 100;
const FINAL_ERRORS: string[] = ["invalid_grant", "invalid_client", "unauthorized_client"];

export const WHERE_TO_CONNECT = "An admin can connect it under Settings → MCP servers.";

function ended(problem: string): Error {
  return new Error(`its login has ended. ${problem} ${WHERE_TO_CONNECT}`);
}

function isLeased({ lease }: StoredLogin): boolean {
  return lease !== undefined && lease.until > Date.now();
}

/** Changes a login only if it still has the tokens that it was read with, and `when` holds. */
async function changeLogin(
  runtime: Runtime,
  { id, sealed }: StoredLogin,
  change: Partial<StoredLogin>,
  when: (login: StoredLogin) => boolean = () => true,
): Promise<boolean> {
  let isChanged = false;
  await changeStored(runtime, ({ logins }) => {
    const current = logins.find((login) => login.id === id);
    // A commit whose answer was lost is tried again, and then finds its own tokens.
    const isSame =
      current?.sealed === sealed || (change.sealed !== undefined && current?.sealed === change.sealed);
    isChanged = current !== undefined && isSame && when(current);
    return {
      logins: logins.map((login) => (isChanged && login === current ? { ...login, ...change } : login)),
    };
  });
  return isChanged;
}

/** A refresh token may be good for one use, so only the holder of the login's lease sends it. Null for the others. */
async function refresh(
  runtime: Runtime,
  login: StoredLogin,
  grant: Grant,
  refreshToken: string,
): Promise<Grant | null> {
  const lease = { id: newId(), until: Date.now() + LEASE_MS };
  const { OAuthError, refreshAuthorization } = await mcpSdk();
  const isOurs = (current: StoredLogin): boolean => current.lease?.id === lease.id;
  const isFree = (current: StoredLogin): boolean =>
    !current.problem && (!isLeased(current) || isOurs(current));
  if (!(await changeLogin(runtime, login, { lease }, isFree))) return null;

  let renewed: Grant;
  try {
    const options = { ...grant, refreshToken, fetchFn: guardedFetch(login.url) };
    renewed = grantWith(grant, await refreshAuthorization(grant.metadata.issuer, options));
  } catch (error) {
    const isFinal = error instanceof OAuthError && FINAL_ERRORS.includes(error.code);
    const reason = `${login.issuer} did not renew the token: ${reasonOf(error, secretsOf(grant))}.`;
    await changeLogin(runtime, login, { lease: undefined, problem: isFinal ? reason : null }, isOurs);
    throw isFinal ? ended(reason) : new Error(reason);
  }
  const change = { sealed: sealGrant(runtime, renewed), lease: undefined, problem: null };
  if (await changeLogin(runtime, login, change)) return renewed;
  const isDisconnected = !(await loginFor(runtime, login.url));
  if (isDisconnected) await revoke(login.url, renewed);
  return null;
}

async function loginFor(runtime: Runtime, url: string | URL): Promise<StoredLogin | undefined> {
  return (await readLogins(runtime)).find((login) => comparableMcpUrl(login.url) === comparableMcpUrl(url));
}

/**
 * The tokens for exactly this address, renewed if they are due, or if the server has just `refused` them.
 * Null if no admin has connected it.
 */
export async function currentGrant(
  runtime: Runtime,
  url: string | URL,
  { refused, signal }: { refused?: Grant; signal?: AbortSignal } = {},
): Promise<Grant | null> {
  const { refreshes } = runtime.stateOf(mcpState);
  for (let firstSeen: string | undefined; ; await sleep(POLL_MS, undefined, { signal })) {
    const login = await loginFor(runtime, url);
    if (!login) return null;
    if (login.problem) throw ended(login.problem);
    const grant = grantOf(runtime, login);
    if (!grant) throw new Error("its login was stored with another RBS_SECRET_KEY than this worker's.");
    firstSeen ??= login.sealed;
    const isPast = (time?: number): boolean => time !== undefined && time <= Date.now();
    const isUsable = grant.accessToken !== refused?.accessToken && !isPast(grant.expiresAt);
    if (login.sealed !== firstSeen || (isUsable && !isPast(grant.renewAt))) return grant;
    if (isUsable && (!grant.refreshToken || isLeased(login))) return grant;
    if (!grant.refreshToken) {
      const problem = "The token is not valid any more, and the server gave none to renew it with.";
      await changeLogin(runtime, login, { problem });
      throw ended(problem);
    }
    if (isLeased(login)) continue;

    const refreshing = refresh(runtime, login, grant, grant.refreshToken);
    refreshes.add(refreshing);
    try {
      const renewed = await refreshing;
      if (renewed) return renewed;
    } catch (error) {
      if (isUsable) return grant;
      throw error;
    } finally {
      refreshes.delete(refreshing);
    }
  }
}
