import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createTestApi, type TestApi } from "../testing/index.ts";

const METRICS_TOKEN = "only-for-metrics";
const DEVICES = "/api/notifications/devices";
const CHANNELS = "/api/notifications/channels";

let api: TestApi;
beforeAll(async () => {
  api = await createTestApi({ env: { RBS_METRICS_TOKEN: METRICS_TOKEN } });
});
afterAll(() => api.close());

test("metrics need their own token or an admin's, and their token opens nothing else", async () => {
  const bearing = (path, token) =>
    api.stranger().send("GET", path, undefined, { authorization: `Bearer ${token}` });
  const answers = await Promise.all([
    bearing("/metrics", METRICS_TOKEN),
    api.admin.get("/metrics"),
    api.member.get("/metrics"),
    bearing("/metrics", "wrong"),
    api.stranger().get("/metrics"),
    bearing("/api/workers", METRICS_TOKEN),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 403, 401, 401, 401]);
  expect(answers[0].text).toContain('rbs_workers{state="ready"} 0\n');
});

test("a webhook's address and secret are never listed, and a failed test says why", async () => {
  const url = `${api.url}/api/the-secret-part`;
  const { id, secret } = (await api.admin.post(CHANNELS, { name: " Chat ", url: ` ${url}\n` })).body;
  const tested = await api.admin.post(`${CHANNELS}/${id}/test`);
  expect(tested.body.error.message).toBe(`${new URL(url).host} answered 404.`);
  const listed = await api.admin.get(CHANNELS);
  expect(listed.body.channels).toMatchObject([{ name: "Chat", problem: tested.body.error.message }]);
  for (const { text } of [listed, await api.admin.get("/api/audit")])
    for (const hidden of ["the-secret-part", secret]) expect(text).not.toContain(hidden);
  for (const wrong of [{ url: "file:///x" }, { topics: [] }, { name: "a\0b" }])
    expect((await api.admin.post(CHANNELS, { name: "Chat", url, ...wrong })).status).toBe(400);
});

test("a device is its person's alone, and no token can add one", async () => {
  vi.stubEnv("RBS_TEST_PUSH_ORIGIN", api.url);
  onTestFinished(() => vi.unstubAllEnvs());
  const [owner, other] = [await api.person("Owner", "member"), await api.person("Other", "admin")];
  const { publicKey } = (await owner.get(DEVICES)).body;
  const device = {
    name: "Phone",
    endpoint: `${api.url}/push`,
    keys: { p256dh: publicKey, auth: "A".repeat(22) },
  };
  expect((await api.admin.post(DEVICES, device)).status).toBe(403);
  const { id } = (await owner.post(DEVICES, device)).body;
  expect((await other.get(DEVICES)).body.devices).toEqual([]);
  expect((await other.post(`${DEVICES}/${id}/test`)).status).toBe(404);
  expect((await other.delete(`${DEVICES}/${id}`)).status).toBe(404);
  expect((await owner.delete(`${DEVICES}/${id}`)).status).toBe(200);
  expect((await owner.get(DEVICES)).body.devices).toEqual([]);
});
