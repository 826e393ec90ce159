// A small program of its own, started by launcher.ts, which runs git on request and passes on what it prints.
// It is JavaScript because Node 20 must run it as it is, both here and beside the bundle.
import { spawn } from "node:child_process";

const running = new Map();

function start({ id, args, cwd, env, detached, input }) {
  const tell = (news) => process.send({ id, ...news }, () => {});
  const fail = ({ message }) => tell({ kind: "error", message });
  try {
    const child = spawn("git", args, { cwd, env, detached }).on("error", fail);
    child.on("close", (exitCode) => {
      running.delete(id);
      tell({ kind: "close", exitCode });
    });
    if (!child.pid) return;
    running.set(id, detached ? -child.pid : child.pid);
    // Reading waits for the sending, so that a large output does not pile up here.
    child.stdout.on("data", (chunk) => {
      child.stdout.pause();
      process.send({ id, kind: "stdout", chunk }, () => child.stdout.resume());
    });
    child.stderr.setEncoding("utf8").on("data", (text) => tell({ kind: "stderr", text }));
    // Git may exit before it reads its input; its exit code says why.
    child.stdin.on("error", () => {}).end(input);
  } catch (error) {
    fail(error);
  }
}

function kill({ id, signal }) {
  try {
    if (running.has(id)) process.kill(running.get(id), signal);
  } catch {
    // It ended by itself in the meantime.
  }
}

process.on("message", (request) => (request.signal ? kill(request) : start(request)));
process.on("disconnect", () => {
  // Those with a group of their own have time limits, which nobody is left to keep. The others end by themselves,
  // and may be writing a person's checkout.
  for (const [id, target] of running) if (target < 0) kill({ id, signal: "SIGTERM" });
  process.exit();
});
