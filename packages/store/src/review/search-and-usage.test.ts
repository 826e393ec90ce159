import { afterAll, expect, test } from "vitest";
import { deleteRepository, saveRepository } from "../repositories/index.ts";
import { withSession } from "../sessions/index.ts";
import { createTestDatabase } from "../testing/index.ts";
import { filterChoices, indexEvents, searchEvents, usageReport } from "./index.ts";

const { database: db, close } = await createTestDatabase();
afterAll(close);

const said = (text, more = {}) => ({ type: "notice", agentId: "lead", level: "info", text, ...more });
const spawned = (agentId, kind, role) => ({
  type: "agent.spawned",
  agentId,
  kind,
  role,
  capabilities: [],
  description: "",
});

async function session(id, repositoryId, events, { by = { id: "ann", name: "Ann" }, skill = null } = {}) {
  await saveRepository(db, {
    id: repositoryId,
    name: `The ${repositoryId}`,
    url: `/${repositoryId}`,
    github: null,
    defaultBranch: "main",
  });
  const created = {
    type: "session.created",
    agentId: null,
    prompt: "\0 \ud800 \\u0000",
    title: id,
    skill,
    by,
    options: {},
    budget: {},
  };
  const all = [created, spawned("lead", "lead", null), spawned("api", "teammate", "engineer"), ...events];
  await withSession(db, id, (tx) => tx.append(...all), { create: { repositoryId, reservedFor: "nobody" } });
  expect(await indexEvents(db, 60_000)).toBe(true);
}

const search = async (q, filter = {}, visible = null) =>
  (await searchEvents(db, { q, ...filter }, visible)).hits;
const marked = ({ snippet }) => snippet.map(({ text, match }) => (match ? `[${text}]` : text)).join("");

test("identifiers and paths are found whole, by their parts, and in any case or style", async () => {
  await session("words", "words", [
    said(
      "Renamed getUserName in src/rate_limit.ts; see XMLHttpRequest, \u001b[31mECONNRESET\u001b[0m,\0 Café, 限流器 and 9fceb02d0ae598e9",
    ),
    said("get the name of a user"),
  ]);
  const found = {
    getUserName: "[getUserName]",
    getusername: "[getUserName]",
    GET_USER_NAME: "[getUserName]",
    getUser: "[getUser]Name",
    "rate_limit.ts": "src/[rate_limit.ts]",
    "src/rate_limit.ts": "[src/rate_limit.ts]",
    "rate-limit": "[rate_limit].ts",
    "http request": "XML[Http][Request]",
    '"see xml"': "[see XML]",
    econnreset: " [ECONNRESET],",
    cafe: "[Café]",
    限流: "[限流]器",
    "9fceb02*": "[9fceb02d0ae598e9]",
  };
  for (const [q, expected] of Object.entries(found)) {
    const hits = await search(q);
    expect(hits.map(marked), q).toEqual([expect.stringContaining(expected)]);
  }
  expect(await search("user name")).toHaveLength(2);
  for (const q of ["limit_rate", "", "   ", "'; --", "!&|():*\\", '"', "\0", "x".repeat(500), "½ ﬁ ǅ"])
    expect(await search(q), q).toEqual([]);
});

test("a word deep in a huge text is found once, and a 10 MB line does no harm", async () => {
  await session("huge", "huge", [
    said(`${"filler words\n".repeat(9000)}needle\n${"filler\n".repeat(900)}needle`),
    said("y".repeat(1e7)),
  ]);
  expect((await search("needle")).map(marked)).toEqual([expect.stringMatching(/^…[a-z ]*\[needle\] filler/)]);
});

test("search keeps to the filters and to the repositories that the reader may see", async () => {
  await session("one", "shop", [said("walrus", { at: "2030-01-01T23:59:59.000Z" })], { skill: "review" });
  await session("two", "secret", [said("walrus", { agentId: "api", at: "2030-01-02T00:00:00.000Z" })], {
    by: { id: "bob", name: "Bob" },
  });
  await session("fork", "shop", [said("walrus", { copied: true })]);
  const ids = async (...rest) => (await search("walrus", ...rest)).map(({ sessionId }) => sessionId);
  expect(await ids()).toEqual(["two", "one"]);
  expect(await ids({}, ["shop"])).toEqual(["one"]);
  expect(await ids({ repositoryId: "secret" }, ["shop"])).toEqual([]);
  for (const filter of [
    { repositoryId: "secret" },
    { personId: "bob" },
    { role: "engineer" },
    { from: "2030-01-02" },
  ])
    expect(await ids(filter)).toEqual(["two"]);
  for (const filter of [{ skill: "review" }, { role: "lead" }, { to: "2030-01-01" }])
    expect(await ids(filter)).toEqual(["one"]);
  expect(await ids({ status: "failed" })).toEqual([]);
  expect(await filterChoices(db, ["shop"])).toEqual({
    people: [{ id: "ann", name: "Ann" }],
    roles: ["engineer", "lead"],
    skills: ["review"],
  });

  await deleteRepository(db, "secret");
  expect(await db.prisma.searchEntry.count({ where: { sessionId: "two" } })).toBe(0);
});

async function everyHit(q) {
  const seqs = [];
  for (let before = 0; before !== null; ) {
    const page = await searchEvents(db, { q, before: before || undefined }, null);
    seqs.push(...page.hits.map(({ seq }) => seq));
    before = page.next;
  }
  return seqs;
}

test("pages hold every hit once, however many indexers ran together", async () => {
  await session("many", "many", []);
  await withSession(db, "many", (tx) =>
    tx.append(...Array.from({ length: 1300 }, (_, index) => said(index % 13 ? "other" : "otter"))),
  );
  expect(await indexEvents(db, 0)).toBe(false);
  await Promise.all([1, 2, 3].map(() => indexEvents(db, 60_000)));
  expect(await everyHit("otter")).toEqual(Array.from({ length: 100 }, (_, index) => 4 + 13 * (99 - index)));
});

test("pages hold every hit once, from a word in many passages to one in few", async () => {
  const gaps = { heron: 97, ibis: 701, jackal: 4001 };
  const texts = Array.from({ length: 25_000 }, (_, index) =>
    ["plain", ...Object.keys(gaps).filter((word) => index % gaps[word] === 0)].join(" "),
  );
  await session(
    "long",
    "long",
    texts.map((text) => said(text)),
  );
  for (const q of Object.keys(gaps))
    expect(await everyHit(q), q).toEqual(
      texts.flatMap((text, index) => (text.includes(q) ? [4 + index] : [])).reverse(),
    );
  await deleteRepository(db, "long");
});

test("usage adds up the same by every group, and a fork's copies count for nothing", async () => {
  const usage = { input: 10, output: 5, cacheRead: 30, cacheWrite: 0 };
  const on = (day) => ({ at: `2031-05-0${day}T12:00:00.000Z` });
  const reply = (agentId, model, costUsd, more) => ({
    type: "model.reply",
    agentId,
    model,
    content: [],
    usage,
    costUsd,
    durationMs: 100,
    ...more,
  });
  const result = (name, isError, more) => ({
    type: "tool.finished",
    agentId: "api",
    name,
    output: "",
    isError,
    durationMs: 40,
    ...more,
  });
  await session("spend", "bills", [
    reply("lead", "big", 1, on(1)),
    reply("api", "small", 0.25, on(2)),
    reply("lead", "big", 9, { ...on(2), copied: true }),
  ]);
  await withSession(db, "spend", (tx) =>
    tx.append(result("bash", true, on(2)), result("Task", false, on(2)), {
      type: "agent.state",
      agentId: "api",
      state: "failed",
      detail: "",
      ...on(2),
    }),
  );
  await session("hook", "bills", [reply("lead", "odd", null, on(2))], { by: { id: null, name: "octocat" } });

  const report = (by, visible = null) => usageReport(db, { by, from: "2031-05-01" }, visible);
  const total = {
    sessions: 2,
    steps: 3,
    usd: 1.25,
    unpricedSteps: 1,
    input: 30,
    output: 15,
    cacheRead: 90,
    cacheWrite: 0,
    modelMs: 300,
    toolMs: 40,
    failedCalls: 1,
    failedAgents: 1,
  };
  const expected = {
    day: ["2031-05-01 1 0", "2031-05-02 0.25 1"],
    repository: ["The bills 1.25 1"],
    person: ["Ann 1.25 1", "octocat 0 0"],
    role: ["lead 1 0", "engineer 0.25 1"],
    model: ["big 1 0", "small 0.25 1", "odd 0 0"],
  };
  for (const [by, rows] of Object.entries(expected)) {
    const found = await report(by);
    expect(found.total).toEqual(total);
    expect(found.rows.map(({ label, usd, failedAgents }) => `${label} ${usd} ${failedAgents}`)).toEqual(rows);
  }
  expect(await report("day", [])).toMatchObject({ rows: [], total: { usd: 0, sessions: 0 } });
});
