import { afterAll, expect, test } from "vitest";
import { migrations } from "../generated/migrations.ts";
import { deleteRepository, saveRepository } from "../repositories/index.ts";
import { withSession } from "../sessions/index.ts";
import { createTestDatabase } from "../testing/index.ts";
import { filterChoices, indexEvents, markMerged, searchEvents, usageReport } from "./index.ts";
import { matchesIn, termsOf } from "./words.ts";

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

async function session(
  id,
  repositoryId,
  events,
  { by = { id: "ann", name: "Ann" }, skill = null, options = {} } = {},
) {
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
    options,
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

test("the start of an identifier, a version, a short commit id, and a session's id and branch are found", async () => {
  const commit = "c0ffee1d0ae598e95dc970b74767f19372d61af8";
  await session("k3x9m2p7q4ab", "starts", [
    said("Call parseRetryAfter in v1.2.3 on python3.11, which gives 4040 and 1234567abc"),
    { type: "result.committed", agentId: null, branch: "rbs/mend-login-k3x9", commit, files: 1 },
  ]);
  const found = {
    parseRet: "[parseRetry]After",
    parseretrya: "[parseRetryAfter]",
    '"call parseretryafter"': "[Call parseRetryAfter]",
    "1.2.3": "[v1.2.3]",
    "v1.2.3": "[v1.2.3]",
    "3.11": "[python3.11]",
    1234567: "[1234567abc]",
    c0ffee1: `[${commit}]`,
    C0FFEE1D: `[${commit}]`,
    "rbs/mend-login-k3x9": "[rbs/mend-login-k3x9]",
    k3x9m2p7q4ab: "[k3x9m2p7q4ab]",
    "py*": "[python3].11",
  };
  for (const [q, expected] of Object.entries(found))
    expect((await search(q)).map(marked), q).toEqual([expect.stringContaining(expected)]);
  // The index has all of these as candidates or not at all, and the text decides against them.
  for (const q of [
    '"parseRet"',
    "parseRetryBefore",
    "parseretryb",
    "1.2.4",
    "3.2.1",
    "404",
    "py",
    '"in call"',
  ])
    expect(await search(q), q).toEqual([]);
});

test("the index loses no text that holds a query, and terms must share a passage", async () => {
  let seed = 7;
  const pick = (choices) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return choices[seed % choices.length];
  };
  const parts = [
    "q",
    "qu",
    "quo",
    "Quota",
    "quotationmarks",
    "v7",
    "7",
    "8",
    "Ünï",
    "限",
    "𐐨𐐨𐐨𐐨𐐨𐐨𐐨𐐨𐐨",
    "ΟΔΟΣ",
  ];
  const textOf = (length) => Array.from({ length }, () => pick(parts) + pick(["", "_", ".", " "])).join("");
  const texts = Array.from({ length: 28 }, () => textOf(6));
  await session("random", "random", [
    ...texts.map((text) => said(text)),
    said(`aardvark ${"filler ".repeat(1000)} zebra`),
  ]);
  let hits = 0;
  for (let round = 0; round < 100; round++) {
    const q = pick([(text) => text, (text) => `"${text}"`, (text) => `${text}*`])(textOf(pick([1, 2])));
    const terms = termsOf(q);
    const expected = texts.flatMap((text, index) =>
      terms.every((term) => matchesIn(text, [term]).length > 0) ? [4 + index] : [],
    );
    const found = (await search(q, { repositoryId: "random" })).filter(({ source }) => source === "Notice");
    expect(found.map(({ seq }) => seq).reverse(), q).toEqual(expected);
    hits += expected.length;
  }
  expect(hits).toBeGreaterThan(100);
  expect(await search("aardvark zebra")).toEqual([]);
  expect(await search("filler zebra")).toHaveLength(1);
});

test("a rare phrase is found behind many texts that hold its words in another order", async () => {
  await session("order", "order", [said("lynx puma"), ...Array(500).fill(said("puma lynx"))]);
  expect(await everyHit('"lynx puma"')).toEqual([4]);
});

test("a word deep in a huge text is found once, and a 10 MB line does no harm", async () => {
  await session("huge", "huge", [
    said(`${"filler words\n".repeat(9000)}needle\n${"filler\n".repeat(900)}needle`),
    said("y".repeat(1e7)),
  ]);
  expect((await search("needle")).map(marked)).toEqual([expect.stringMatching(/^…[a-z ]*\[needle\] filler/)]);
});

test("events that are too large to read together are each found once", async () => {
  await session("large", "large", Array(7).fill(said(`marmot\n${"y".repeat(3e6)}`)));
  expect(await everyHit("marmot")).toEqual([10, 9, 8, 7, 6, 5, 4]);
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
    setAsideSessions: 0,
    approvedSessions: 0,
    mergedSessions: 0,
    mergedUsd: 0,
    mergedUnpricedSteps: 0,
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

const step = (day, agentId, model, costUsd, more) => ({
  type: "model.reply",
  agentId,
  model,
  content: [],
  usage: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 },
  costUsd,
  durationMs: 1,
  at: `2032-01-0${day}T12:00:00.000Z`,
  ...more,
});

test("every period, role and group counts each session once, as the steps themselves do", async () => {
  let seed = 3;
  const pick = (choices) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return choices[seed % choices.length];
  };
  const steps = [];
  for (const id of ["a", "b", "c", "d", "e"]) await session(`days-${id}`, "days", []);
  for (let round = 0; round < 30; round++) {
    const [id, day, role, model] = [[..."abcde"], [1, 2, 3, 4], ["lead", "engineer"], ["x", "y"]].map(pick);
    steps.push({ id, day, role, model });
    const event = step(day, role === "lead" ? "lead" : "api", model, 0.25);
    await withSession(db, `days-${id}`, (tx) => tx.append(event));
    if (round % 3 === 2) await Promise.all([indexEvents(db, 60_000), indexEvents(db, 60_000)]);
  }
  const figures = (some) => ({ sessions: new Set(some.map(({ id }) => id)).size, usd: some.length / 4 });
  for (const [from, to] of [
    [1, 4],
    [2, 3],
    [3, 4],
  ])
    for (const role of [undefined, "engineer"])
      for (const by of ["day", "role", "model"]) {
        const period = { from: `2032-01-0${from}`, to: `2032-01-0${to}` };
        const { total, rows } = await usageReport(db, { by, role, repositoryId: "days", ...period }, null);
        const wanted = steps.filter(
          (each) => each.day >= from && each.day <= to && each.role === (role ?? each.role),
        );
        expect(total).toMatchObject(figures(wanted));
        expect(rows).toHaveLength(new Set(wanted.map((each) => each[by])).size);
        for (const row of rows)
          expect(row).toMatchObject(
            figures(wanted.filter((each) => row.key.replace("2032-01-0", "") === `${each[by]}`)),
          );
      }
});

test("approvals and merges are counted, without trials, and stay when a session is deleted", async () => {
  const committed = { type: "result.committed", agentId: null, branch: "b", commit: "c", files: 1 };
  const approved = {
    type: "review.decided",
    agentId: null,
    decision: "approved",
    note: "",
    by: { id: null, name: "Bo" },
  };
  await session("landed", "outcomes", [
    step(1, "lead", "x", 1),
    step(2, "lead", "x", 2),
    committed,
    approved,
  ]);
  await session("lapsed", "outcomes", [step(1, "lead", "x", 4), committed, approved]);
  await session("dropped", "outcomes", [step(1, "lead", "x", 8)], { options: { trial: "case" } });
  const total = async () => (await usageReport(db, { by: "day", repositoryId: "outcomes" }, null)).total;
  expect(await total()).toMatchObject({
    sessions: 3,
    setAsideSessions: 1,
    approvedSessions: 2,
    mergedSessions: 0,
  });

  await markMerged(db, ["landed", "dropped"]);
  await markMerged(db, ["landed", "unknown"]);
  await withSession(db, "lapsed", (tx) => tx.append(committed));
  await indexEvents(db, 60_000);
  const expected = { sessions: 3, usd: 15, approvedSessions: 1, mergedSessions: 1, mergedUsd: 3 };
  expect(await total()).toMatchObject(expected);
  await db.pool.query("DELETE FROM sessions WHERE id = 'landed'");
  expect(await total()).toMatchObject(expected);
  await deleteRepository(db, "outcomes");
  expect(await total()).toMatchObject({ sessions: 0, usd: 0 });
});

test("a call that a fork finishes counts for the model of the reply that it copied", async () => {
  const finished = {
    type: "tool.finished",
    agentId: "lead",
    name: "bash",
    output: "",
    isError: false,
    durationMs: 5,
  };
  await session("forked", "forks", [step(1, "lead", "x", 1, { copied: true }), finished]);
  const { rows } = await usageReport(db, { by: "model", repositoryId: "forks" }, null);
  expect(rows).toMatchObject([{ label: "x", usd: 0, toolMs: 5 }]);
});

test("the upgrade to longer keys finds long words in older sessions, and counts nothing twice", async () => {
  const failed = { type: "agent.state", agentId: "lead", state: "failed" };
  await session("older", "older", [said("hippopotamus"), step(1, "lead", "x", 1), failed]);
  const usage = () => usageReport(db, { by: "model", repositoryId: "older" }, null);
  const before = await usage();
  await db.pool.query(
    "UPDATE search_entries SET keys = regexp_replace(keys, '(hippo.).(.)', '\\1\\2') WHERE session_id = 'older'",
  );
  expect(await search("hippopotamus")).toEqual([]);

  await db.pool.query(migrations.find(({ name }) => name === "0025_search_keys").sql);
  expect(await indexEvents(db, 60_000)).toBe(true);
  expect((await search("hippopotamus")).map(marked)).toEqual(["[hippopotamus]"]);
  expect(await usage()).toEqual(before);
  expect(before.total).toMatchObject({ usd: 1, failedAgents: 1 });
});
