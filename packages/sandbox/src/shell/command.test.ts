import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestSandbox, type TestSandbox } from "../testing/index.ts";

const MEGABYTE = 1024 * 1024;
let started: TestSandbox;
let sandbox: TestSandbox["sandbox"];

beforeAll(async () => {
  started = await startTestSandbox();
  sandbox = started.sandbox;
});
afterAll(() => started.close());

test.each([0, 1, 9, 10, 11, MEGABYTE, 16 * MEGABYTE - 1, 16 * MEGABYTE, 16 * MEGABYTE + 1, 17 * MEGABYTE])(
  "%i bytes of output are counted and cut exactly",
  async (size) => {
    const text = Buffer.alloc(size, "abcdefg\n");
    const { stdout, overflow } = await sandbox.exec(`yes abcdefg | head -c ${size}`, { maxOutputBytes: 10 });
    expect(String(stdout)).toBe(size <= 10 ? String(text) : `${text.subarray(0, 5)}${text.subarray(-5)}`);
    expect(overflow?.totalBytes).toBe(size <= 10 ? undefined : size);
  },
);

test("a huge output keeps its tail although a process holds it open", async () => {
  const { stdout } = await sandbox.exec("sleep 600 & head -c 40000000 /dev/zero; echo end", {
    maxOutputBytes: 8,
  });
  expect(String(stdout)).toBe("\0\0\0\0end\n");
});

test("endless output on both streams ends at the time limit", async () => {
  const result = await sandbox.exec("yes >&2 & yes", { timeoutMs: 500, maxOutputBytes: 8 });
  expect([result.ended, result.stdout.length, result.stderr.length]).toEqual(["timeout", 8, 8]);
});

test("the files of finished commands do not pile up", async () => {
  for (let count = 0; count < 12; count++)
    await sandbox.exec("head -c 20000000 /dev/zero", { maxOutputBytes: 2 });
  for (let count = 0; count < 40; count++) await sandbox.exec("true");
  const { stdout } = await sandbox.exec("du -sm /run/rbs | cut -f1; ls /run/rbs/*.sh | wc -l");
  const [megabytes, scripts] = String(stdout).split("\n").map(Number);
  expect(megabytes).toBeLessThanOrEqual(130);
  expect(scripts).toBeLessThan(30);
});

test("killing by name spares the command that does it", async () => {
  const { stdout } = await sandbox.exec("pkill -f some-dev-server; echo survived");
  expect(String(stdout)).toBe("survived\n");
});
