import { randomBytes } from "node:crypto";
import { type BeginMcpLogin, type FinishMcpLogin, MCP_LOGIN_PAGE, McpLogin, Refusal } from "@rbs/protocol";
import { newId, type Runtime, requireWorkersKey, seal, sha256, unseal } from "@rbs/runtime";
import { comparableMcpUrl } from "@rbs/workspace";
import {
  grantWith,
  guardedFetch,
  mcpSdk,
  reasonOf,
  register,
  requireSafeAddress,
  revoke,
} from "./authorization-server.ts";
import {
  changeStored,
  grantOf,
  type Registration,
  readLogins,
  sealGrant,
  secretsOf,
} from "./stored-logins.ts";

const PENDING_MINUTES = 15;
const MAX_PENDING = 20;
const MAX_LOGINS = 100;

interface Pending extends Pick<McpLogin, "url" | "clientId" | "scope"> {
  registration: Registration;
  codeVerifier: string;
  redirectUri: string;
}

export interface Admin {
  /** Their own id, or their token's. Only who began a login can finish it. */
  id: string;
  name: string;
}

function pendingKey(admin: Admin, state: string): string {
  return sha256(`${admin.id} ${state}`);
}

function serverUrlOf(given: string): string {
  try {
    requireSafeAddress(given, given);
    const url = new URL(given);
    url.hash = "";
    if (!url.username && !url.password) return url.href;
  } catch {
    // The refusal below covers each kind of wrong address.
  }
  throw new Refusal(
    "invalid",
    "Give the server's whole address with no password in it, such as https://mcp.example.com/mcp. Only a server on this machine may use http.",
  );
}

export async function listMcpLogins(runtime: Runtime): Promise<McpLogin[]> {
  return (await readLogins(runtime)).map((login) => ({
    ...McpLogin.parse(login),
    ...(!grantOf(runtime, login) && { problem: "It was stored with another RBS_SECRET_KEY." }),
  }));
}

/** Gives the address at which the admin allows the access. `origin` is the dashboard's. */
export async function beginMcpLogin(
  runtime: Runtime,
  request: BeginMcpLogin,
  admin: Admin,
  origin: string,
): Promise<{ url: string; authorizationUrl: string }> {
  const url = serverUrlOf(request.url);
  if (request.clientSecret && !request.clientId)
    throw new Refusal("invalid", "A client secret needs its client id.");
  await requireWorkersKey(runtime);
  const others = (await readLogins(runtime)).filter(
    (login) => comparableMcpUrl(login.url) !== comparableMcpUrl(url),
  );
  if (others.length >= MAX_LOGINS)
    throw new Refusal("conflict", `At most ${MAX_LOGINS} servers can be connected. Disconnect one first.`);
  const refuse = (error: unknown): never => {
    throw new Refusal("invalid", `Cannot log in to ${url}: ${reasonOf(error)}.`);
  };
  const redirectUri = origin + MCP_LOGIN_PAGE;
  const state = randomBytes(32).toString("base64url");
  const { registration, scope } = await register({ ...request, url }, redirectUri).catch(refuse);
  const { startAuthorization } = await mcpSdk();
  const { authorizationUrl, codeVerifier } = await startAuthorization(registration.metadata.issuer, {
    ...registration,
    redirectUrl: redirectUri,
    scope,
    state,
  }).catch(refuse);

  const clientId = request.clientId || null;
  const begun: Pending = { url, clientId, scope: scope ?? null, registration, codeVerifier, redirectUri };
  const entry = {
    key: pendingKey(admin, state),
    until: Date.now() + PENDING_MINUTES * 60_000,
    sealed: seal(runtime.secretKey, JSON.stringify(begun)),
  };
  await changeStored(runtime, ({ pending }) => ({
    pending: [...pending.filter(({ until }) => until > Date.now()), entry].slice(-MAX_PENDING),
  }));
  return { url, authorizationUrl: authorizationUrl.href };
}

/** Trades the code for tokens. A login that the server had before stays until this one has succeeded. */
export async function finishMcpLogin(
  runtime: Runtime,
  answer: FinishMcpLogin,
  admin: Admin,
): Promise<McpLogin> {
  const key = pendingKey(admin, answer.state);
  const before = await changeStored(runtime, ({ pending }) => {
    if (!pending.some((entry) => entry.key === key && entry.until > Date.now()))
      throw new Refusal(
        "invalid",
        `This login was used already, was begun by someone else, or is over ${PENDING_MINUTES} minutes old. Connect the server again.`,
      );
    return { pending: pending.filter((entry) => entry.key !== key) };
  });
  const sealed = before.pending.find((entry) => entry.key === key)?.sealed ?? "";
  const { registration, codeVerifier, redirectUri, ...server }: Pending = JSON.parse(
    unseal(runtime.secretKey, sealed),
  );
  const refuse = (error: unknown): never => {
    throw new Refusal(
      "invalid",
      `${server.url} was not connected: ${reasonOf(error, secretsOf(registration))}.`,
    );
  };
  const { issuer } = registration.metadata;
  const authorizationCode =
    answer.code || refuse(answer.error_description || answer.error || "no code came back");
  const { exchangeAuthorization } = await mcpSdk();
  const grant = await exchangeAuthorization(issuer, {
    ...registration,
    authorizationCode,
    iss: answer.iss,
    codeVerifier,
    redirectUri,
    fetchFn: guardedFetch(server.url),
  })
    .then((tokens) => grantWith(registration, tokens))
    .catch(refuse);

  const connectedAt = new Date().toISOString();
  const login: McpLogin = {
    id: newId(),
    ...server,
    issuer,
    connectedBy: admin.name,
    connectedAt,
    problem: null,
  };
  await changeStored(runtime, ({ logins }) => ({
    logins: [
      ...logins.filter(({ url }) => comparableMcpUrl(url) !== comparableMcpUrl(login.url)),
      { ...login, sealed: sealGrant(runtime, grant) },
    ],
  }));
  return login;
}

/** Forgets the tokens first, so that a silent authorization server cannot keep them in use. */
export async function removeMcpLogin(
  runtime: Runtime,
  id: string,
): Promise<{ url: string; revoked: boolean }> {
  const before = await changeStored(runtime, ({ logins }) => {
    if (!logins.some((login) => login.id === id))
      throw new Refusal("not_found", `There is no connected MCP server "${id}".`);
    return { logins: logins.filter((login) => login.id !== id) };
  });
  const login = before.logins.find((each) => each.id === id);
  const grant = login && grantOf(runtime, login);
  return { url: login?.url ?? "", revoked: login && grant ? await revoke(login.url, grant) : false };
}
