import { reportFailure } from "./failure.ts";
import { createProgram } from "./program.ts";

const args = process.argv.slice(2);
const streams = [process.stdout, process.stderr];

// A reader that leaves early, as `head` does, must not end a session half-way.
for (const stream of streams) stream.on("error", () => {});

try {
  await createProgram().parseAsync(args, { from: "user" });
} catch (error) {
  process.exitCode = reportFailure(error, args);
}

await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write("", flushed))));
process.exit();
