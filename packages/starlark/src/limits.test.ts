import { expect, test } from "vitest";
import { builtin, callFunction, execModule, toJS } from "./index.ts";

const exec = (source, options = {}) => execModule({ filename: "main.rbs", source, ...options });
const inFunction = (body) => `def f():\n${body.replace(/^/gm, "  ")}\nresult = f()`;
const ENDLESS = inFunction("for i in range(1 << 60): pass");
const PATIENT = { timeMs: 100_000 };
const deep = (wrap) => `a, b = (), ()\nfor i in range(20000): a, b = ${wrap("a")}, ${wrap("b")}\n`;
const SHARED = "a, b = (), ()\nfor i in range(60): a, b = (a, a), (b, b)\n";

test.each([
  ["a gigabyte string", '"x" * (1 << 30)', "memory"],
  ["a doubling string", 's = "x"\nfor i in range(99): s += s', "memory"],
  [
    "kept copies of a growing string",
    's, kept = "x" * 9000000, []\nfor i in range(99):\n  s += "x"\n  kept.append(s)',
    "memory",
  ],
  ["a huge list", "[0] * (1 << 40)", "memory"],
  ["a huge range spelt out", "list(range(1 << 40))", "memory"],
  ["many large lists", "[[0] * 900000 for i in range(999)]", "memory"],
  ["a huge join", '("x" * 1000000).join(["a"] * 9999)', "memory"],
  ["a huge replacement", '("x" * 9999).replace("x", "y" * 1000000)', "memory"],
  ["a huge format", '("{0}" * 9999).format("y" * 1000000)', "memory"],
  ["a huge shift", "1 << (1 << 40)", "memory"],
  ["a squaring int", "x = 3\nfor i in range(99): x *= x", "memory"],
  ["a huge int from text", 'int("9" * 1000000)', "memory"],
  ["an endless builtin", "all(range(1, 1 << 60))", "step"],
  ["comparing values that share parts", `${SHARED}a == b`, "step"],
  ["hashing values that share parts", `${SHARED}{a: 1}`, "step"],
  ["comparing deep values", `${deep((x) => `[${x}]`)}a < b`, "nesting"],
  ["printing deep values", `${deep((x) => `{1: ${x}}`)}str(a)`, "nesting"],
  ["hashing deep values", `${deep((x) => `(${x},)`)}{a: 1}`, "nesting"],
  ["decoding deep JSON", 'json.decode("[" * 99999)', "nesting"],
])("%s is refused", async (_, body, limit) => {
  await expect(exec(inFunction(body), { limits: PATIENT })).rejects.toThrow(`${limit} limit exceeded`);
});

test("an endless loop ends at the step limit or the time limit", async () => {
  await expect(exec(ENDLESS, { limits: PATIENT })).rejects.toThrow("more than 10,000,000 steps");
  await expect(exec(ENDLESS, { limits: { steps: Infinity, timeMs: 20 } })).rejects.toThrow("time limit");
});

test("timers fire during an endless loop, and can abort it", async () => {
  const limits = { steps: Infinity, timeMs: 60_000 };
  await expect(exec(ENDLESS, { limits, signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    name: "TimeoutError",
  });
});

test("an abort ends a wait on the host", async () => {
  const predeclared = { hang: builtin("hang", [], () => new Promise(() => {})) };
  await expect(exec("hang()", { predeclared, signal: AbortSignal.timeout(5) })).rejects.toMatchObject({
    name: "TimeoutError",
  });
});

test("waiting on the host does not count as time", async () => {
  const predeclared = { wait: builtin("wait", [], () => new Promise((resolve) => setTimeout(resolve, 600))) };
  const globals = await exec("wait()\nx = 1", { predeclared, limits: { timeMs: 500 } });
  expect(globals.get("x")).toBe(1n);
});

test("each call has limits of its own, and reports what it used", async () => {
  const globals = await exec("def f(): return len([i for i in range(600)])");
  const used = [];
  const options = { limits: { steps: 1000 }, onUsage: ({ steps }) => used.push(steps) };
  for (let call = 0; call < 2; call++) expect(await callFunction(globals.get("f"), [], options)).toBe(600n);
  expect(used[0]).toBeGreaterThan(600);
  expect(used[1]).toBe(used[0]);
});

test("a long report can be built line by line", async () => {
  const globals = await exec(inFunction('s = ""\nfor i in range(20000): s += "x" * 100\nreturn len(s)'));
  expect(globals.get("result")).toBe(2_000_000n);
});

test("deep or shared values freeze, but are not converted", async () => {
  const chain = await exec(inFunction(`${deep((x) => `[${x}]`)}return a`));
  expect(() => toJS(chain.get("result"))).toThrow("nesting limit");
  const tree = await exec(inFunction(`${SHARED}return a`));
  expect(() => toJS(tree.get("result"))).toThrow("memory limit");
});

test("deep calls of deep expressions do not use up JavaScript's stack", async () => {
  const calls = (count) =>
    Array.from({ length: count }, (_, i) => `def f${i}(): return ${"-".repeat(190)}f${i + 1}()\n`).join("") +
    `def f${count}(): return 1\nx = f0()`;
  expect((await exec(calls(195))).get("x")).toBe(1n);
  await expect(exec(calls(201))).rejects.toThrow("more than 200 calls deep");
});

test("a file over the size limit is refused", async () => {
  await expect(exec(`#${"é".repeat(600_000)}`)).rejects.toThrow("more than 1,048,576 bytes");
});
