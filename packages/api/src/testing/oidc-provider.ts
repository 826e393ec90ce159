import { createHash, randomUUID } from "node:crypto";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from "jose";
import { listenOnLoopback } from "./test-api.ts";

const CLIENT = { id: "rbs", secret: "client-secret" };

export interface OidcProvider {
  /** The variables that point the server at it. */
  env: Record<string, string>;
  /** Who logs in next. They may override the ID token's own claims. */
  claims: JWTPayload;
  signWithUnknownKey: boolean;
  down: boolean;
  close(): void;
}

/** An OpenID provider on loopback, which insists on client authentication, PKCE and single-use codes. */
export async function startOidcProvider(): Promise<OidcProvider> {
  const { server, url } = await listenOnLoopback();
  const [key, unknownKey] = [await generateKeyPair("ES256"), await generateKeyPair("ES256")];
  const requests = new Map<string, Record<string, string>>();
  const provider: OidcProvider = {
    env: { RBS_OIDC_ISSUER: url, RBS_OIDC_CLIENT_ID: CLIENT.id, RBS_OIDC_CLIENT_SECRET: CLIENT.secret },
    claims: {},
    signWithUnknownKey: false,
    down: false,
    close: () => server.close().closeAllConnections(),
  };

  const app = new Hono();
  app.use(async (context, next) => (provider.down ? context.text("Down", 503) : next()));
  app.get("/.well-known/openid-configuration", (context) =>
    context.json({
      issuer: url,
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      jwks_uri: `${url}/keys`,
      id_token_signing_alg_values_supported: ["ES256"],
    }),
  );
  app.get("/keys", async (context) =>
    context.json({ keys: [{ ...(await exportJWK(key.publicKey)), kid: "1", alg: "ES256" }] }),
  );
  app.get("/authorize", (context) => {
    const query = context.req.query();
    const code = randomUUID();
    requests.set(code, query);
    return context.redirect(
      `${query.redirect_uri}?${new URLSearchParams({ code, state: query.state ?? "" })}`,
    );
  });
  app.post("/token", async (context) => {
    const form = new URLSearchParams(await context.req.text());
    const asked = requests.get(form.get("code") ?? "");
    requests.delete(form.get("code") ?? "");
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (context.req.header("authorization") !== `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}`)
      return context.json({ error: "invalid_client" }, 401);
    if (asked?.code_challenge !== challenge || asked.redirect_uri !== form.get("redirect_uri"))
      return context.json({ error: "invalid_grant" }, 400);
    const now = Math.floor(Date.now() / 1000);
    const claims = {
      iss: url,
      aud: CLIENT.id,
      nonce: asked.nonce,
      iat: now,
      exp: now + 300,
      ...provider.claims,
    };
    const idToken = await new SignJWT(claims)
      .setProtectedHeader({ alg: "ES256", kid: "1" })
      .sign((provider.signWithUnknownKey ? unknownKey : key).privateKey);
    return context.json({ token_type: "Bearer", access_token: randomUUID(), id_token: idToken });
  });
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  return provider;
}
