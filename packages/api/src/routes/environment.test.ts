import { afterAll, beforeAll, expect, test } from "vitest";
import { createTestApi } from "../testing/index.ts";

const VALUE = "dummy-secret-0123456789";
let api: Awaited<ReturnType<typeof createTestApi>>;
let base: string;

beforeAll(async () => {
  api = await createTestApi();
  base = `/api/repositories/${api.repository.id}`;
});
afterAll(() => api.close());

const stored = async () => (await api.db.pool.query("SELECT name, sealed FROM secrets ORDER BY name")).rows;

test("a secret's value can be written and kept, but is in no answer, audit entry or table", async () => {
  await api.admin.put(`${base}/secrets/NPM_TOKEN`, { value: `${VALUE}\r\n`, setup: true });
  await api.admin.put(`${base}/registry-logins/GHCR.io`, { username: "robot", password: VALUE });
  const before = await stored();
  await api.admin.put(`${base}/secrets/NPM_TOKEN`, { roles: ["lead"] });
  const [list, audit] = await Promise.all([api.admin.get(`${base}/secrets`), api.admin.get("/api/audit")]);

  expect(list.body).toMatchObject({
    secrets: [{ name: "NPM_TOKEN", roles: ["lead"], setup: false }],
    registryLogins: [{ registry: "ghcr.io", username: "robot" }],
  });
  expect(await stored()).toEqual(before);
  expect(audit.text).toContain("NPM_TOKEN for the set-up, with a new value");
  expect(list.text + audit.text + JSON.stringify(before)).not.toContain(VALUE);
  expect((await api.member.get(`${base}/secrets`)).status).toBe(403);
});

test.each([
  ["my-token", { value: VALUE }, "letters, digits and underscores"],
  ["PATH", { value: VALUE }, "sets this variable itself"],
  ["SHORT", { value: "  1234  \n" }, "at least 8 characters"],
  ["BINARY", { value: `${VALUE}\0` }, "NUL"],
  ["NEW", {}, "needs a value"],
])("the secret %s is refused with the reason", async (name, body, reason) => {
  expect(await api.admin.put(`${base}/secrets/${name}`, body)).toMatchObject({
    status: 400,
    text: expect.stringContaining(reason),
  });
});

test("secrets go one by one, or with their repository", async () => {
  for (const name of ["ONE", "TWO"]) await api.admin.put(`${base}/secrets/${name}`, { value: VALUE });
  expect((await api.admin.delete(`${base}/secrets/ONE`)).status).toBe(200);
  expect((await api.admin.delete(`${base}/secrets/ONE`)).status).toBe(404);
  await api.admin.delete(base);
  expect(await stored()).toEqual([]);
});
