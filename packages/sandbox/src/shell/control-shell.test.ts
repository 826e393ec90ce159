import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import { SandboxDiedError } from "../errors.ts";
import { ControlShell } from "./control-shell.ts";
import { readFile } from "./files.ts";

function scriptedShell(deadlineMs) {
  const pipes = {
    stdin: new PassThrough(),
    stdout: new PassThrough(),
    stderr: new PassThrough(),
    stop: vi.fn(async () => {}),
  };
  const shell = new ControlShell(pipes, deadlineMs);
  return { ...pipes, shell, end: (status) => `\n${shell.nonce} ${status}\n` };
}

test("replies are matched to requests in order, however they are split", async () => {
  const { shell, stdout, end } = scriptedShell();
  const replies = Promise.all([shell.request("a"), shell.request("b")]);
  const long = "x".repeat(100);
  for (const character of `${long}${end(0)}${end(127)}`) stdout.write(character);
  expect(await replies).toEqual([
    { status: 0, text: long },
    { status: 127, text: "" },
  ]);
});

test("a shell that does not answer is stopped", async () => {
  const { shell, stop } = scriptedShell(20);
  await expect(shell.request("true")).rejects.toThrow(/did not answer/);
  expect([shell.alive, stop.mock.calls.length]).toEqual([false, 1]);
});

test("a reply without end cannot fill the worker's memory", async () => {
  const { shell, stdout } = scriptedShell();
  const reply = shell.request("true");
  stdout.write("x".repeat(9 * 1024 * 1024));
  await expect(reply).rejects.toThrow(/oversized reply/);
});

test("a malformed reply means a dead sandbox, and never a wrong file", async () => {
  const { shell, stdout, end } = scriptedShell();
  const read = readFile(shell, "/file", 0, 10);
  stdout.write(`not base64!${end(0)}`);
  await expect(read).rejects.toThrow(SandboxDiedError);
});

test("a shell's last words are in the error", async () => {
  const { shell, stdout, stderr } = scriptedShell();
  const reply = shell.request("true");
  stderr.end("sh: Cannot fork\n");
  stdout.end();
  await expect(reply).rejects.toThrow("The sandbox is gone: its shell ended (sh: Cannot fork).");
});
