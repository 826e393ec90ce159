import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { readWebSettings } from "../settings.ts";
import { createTestApi, TEST_PASSWORD, type TestApi } from "../testing/index.ts";
import { type OidcProvider, startOidcProvider } from "../testing/oidc-provider.ts";

let provider: OidcProvider;
let api: TestApi;

beforeAll(async () => {
  provider = await startOidcProvider();
  const env = {
    ...provider.env,
    RBS_OIDC_NAME: "Company",
    RBS_OIDC_DOMAINS: " @Staff.example.com, other.example.com",
  };
  api = await createTestApi({ env, withPublicUrl: true });
});
beforeEach(() => void Object.assign(provider, { down: false, signWithUnknownKey: false }));
afterAll(async () => {
  provider.close();
  await api.close();
});

async function visitProvider(client, email, claims = {}) {
  provider.claims = {
    sub: `subject of ${email}`,
    email,
    email_verified: true,
    name: "From the provider",
    ...claims,
  };
  const started = await client.post("/api/login/oidc", { next: "/inbox?x=1" });
  return (await fetch(started.body.url, { redirect: "manual" })).headers.get("location");
}

async function logIn(email, claims) {
  const client = api.stranger();
  const { headers } = await client.get(await visitProvider(client, email, claims));
  const me = await client.get("/api/me");
  return { location: headers.get("location"), me: me.status === 200 ? me.body : null };
}

test("while the provider is down passwords work, and OIDC works once it is back", async () => {
  provider.down = true;
  const refused = await api.stranger().post("/api/login/oidc");
  expect([refused.status, refused.text]).toEqual([503, expect.stringContaining("RBS_OIDC_ISSUER")]);
  expect((await api.person("Early", "member")).me.role).toBe("member");
  provider.down = false;
  expect((await api.stranger().post("/api/login/oidc")).status).toBe(200);
  expect((await api.stranger().get("/api/login")).body.oidc).toEqual({ name: "Company" });
});

test("an invited address joins with the invitation's role, and comes back as the same person", async () => {
  await api.admin.post("/api/invitations", { email: "invited@example.com", role: "member" });
  const first = await logIn("Invited@Example.com");
  expect(first).toMatchObject({
    location: "/inbox?x=1",
    me: { email: "invited@example.com", role: "member" },
  });
  expect((await api.admin.get("/api/invitations")).body.invitations).toEqual([]);
  expect((await logIn("Invited@Example.com")).me.id).toBe(first.me.id);
  const { entries } = (await api.admin.get(`/api/audit?personId=${first.me.id}`)).body;
  expect(entries).toMatchObject([{ action: "login.succeed" }, { action: "login.succeed" }]);
  const { rows } = await api.db.pool.query(
    "SELECT access_token, id_token FROM login_accounts WHERE person_id = $1",
    [first.me.id],
  );
  expect(rows).toEqual([{ access_token: null, id_token: null }]);
});

test("an address in a listed domain joins as a viewer, whatever role the provider claims", async () => {
  expect((await logIn("new@staff.example.com", { role: "admin" })).me.role).toBe("viewer");
});

test("someone with a password can log in through the provider too", async () => {
  const { me } = await api.person("Both", "admin");
  expect((await logIn(me.email)).me).toEqual({ ...me, viewerIn: [] });
});

test("an account whose address nobody vouched for is not joined to that address's owner", async () => {
  const token = (await api.admin.post("/api/invitations", {})).body.link.split("#")[1];
  const email = "claimed@staff.example.com";
  await api
    .stranger()
    .post("/api/invitations/accept", { token, name: "Claimed", email, password: TEST_PASSWORD });
  expect(await logIn(email)).toEqual({ me: null, location: "/login?error=account_not_linked" });
});

test.each([
  ["an address with no invitation", "stranger@example.com", {}, "not_invited"],
  ["a domain that only ends like a listed one", "a@notstaff.example.com", {}, "not_invited"],
  ["an unverified address", "b@staff.example.com", { email_verified: false }, "email_not_verified"],
  ["an unverified address of a member", "early@example.com", { email_verified: false }, "account_not_linked"],
  ["a token for another client", "c@staff.example.com", { aud: "other" }, "unable_to_get_user_info"],
  ["a token with another nonce", "d@staff.example.com", { nonce: "other" }, "unable_to_get_user_info"],
  ["an expired token", "e@staff.example.com", { exp: 1 }, "unable_to_get_user_info"],
])("%s is refused", async (_case, email, claims, code) => {
  expect(await logIn(email, claims)).toEqual({
    me: null,
    location: expect.stringContaining(`/login?error=${code}`),
  });
});

test("a token with a wrong signature is refused", async () => {
  provider.signWithUnknownKey = true;
  expect((await logIn("f@staff.example.com")).me).toBeNull();
});

test("the provider's answer logs in only the browser that asked", async () => {
  const other = api.stranger();
  await other.get(await visitProvider(api.stranger(), "g@staff.example.com"));
  expect((await other.get("/api/me")).status).toBe(401);
});

test.each(["//example.com", "https://example.com", "/\\example.com"])(
  "a login cannot end at %s",
  async (next) => {
    expect((await api.stranger().post("/api/login/oidc", { next })).status).toBe(400);
  },
);

test.each([
  [undefined, { RBS_OIDC_ISSUER: "https://id.example.com", RBS_OIDC_CLIENT_ID: "a" }, "needs RBS_URL"],
  ["https://rbs.example.com", { RBS_OIDC_ISSUER: "https://id.example.com" }, "RBS_OIDC_CLIENT_ID"],
  [
    "https://rbs.example.com",
    { RBS_OIDC_ISSUER: "id.example.com", RBS_OIDC_CLIENT_ID: "a" },
    "must be a URL",
  ],
  [undefined, { RBS_PROXY_HOPS: "yes" }, "RBS_PROXY_HOPS must be a number"],
])("wrong settings are named at start (%#)", (url, env, message) => {
  expect(() => readWebSettings(url, env)).toThrow(message);
});
