// A small program of its own, started by launcher.ts, which runs git on request and passes on what it prints.
// It is JavaScript because Node 20 must run it as it is, both here and beside the bundle.
import { spawn } from "node:child_process";

const running = new Map();

function tell(id, news) {
  process.send({ id, ...news }, () => {});
}

function start({ id, launch: { args, cwd, env, detached } }) {
  const fail = ({ message }) => tell(id, { kind: "error", message });
  try {
    const child = spawn("git", args, { cwd, env, detached }).on("error", fail);
    child.on("close", (exitCode) => {
      running.delete(id);
      tell(id, { kind: "close", exitCode });
    });
    if (!child.pid) return;
    running.set(id, { stdin: child.stdin, target: detached ? -child.pid : child.pid });
    // Reading waits for the sending, so that a large output does not pile up here.
    child.stdout.on("data", (chunk) => {
      child.stdout.pause();
      process.send({ id, kind: "stdout", chunk }, () => child.stdout.resume());
    });
    child.stderr.setEncoding("utf8").on("data", (text) => tell(id, { kind: "stderr", text }));
    // Git may exit before it reads its input; its exit code says why.
    child.stdin.on("error", () => {});
  } catch (error) {
    fail(error);
  }
}

function feed({ id, piece, isLast }) {
  const stdin = running.get(id)?.stdin;
  if (isLast) stdin?.end(piece);
  else stdin?.write(piece, (error) => error || tell(id, { kind: "fed" }));
}

function kill({ id, signal }) {
  try {
    if (running.has(id)) process.kill(running.get(id).target, signal);
  } catch {
    // It ended by itself in the meantime.
  }
}

process.on("message", (request) => {
  if (request.launch) start(request);
  if (request.signal) kill(request);
  else feed(request);
});
process.on("disconnect", () => {
  // Those with a group of their own have time limits, which nobody is left to keep. The others end by themselves,
  // and may be writing a person's checkout.
  for (const [id, { target }] of running) if (target < 0) kill({ id, signal: "SIGTERM" });
  process.exit();
});
