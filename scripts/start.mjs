import { join } from "node:path";
import util from "node:util";
import { readIfPresent, root } from "./project.mjs";
import { build, install } from "./set-up.mjs";

await install();
await build({ onlyIfChanged: true });

const settings = readIfPresent(join(root, ".env"))?.replace(/^\uFEFF/, "") ?? "";
// An empty line copied from .env.example means "not set", and the real environment wins.
for (const [name, value] of Object.entries(util.parseEnv(settings))) if (value) process.env[name] ??= value;

// The server runs in this very process, so signals and the exit code need no passing on.
process.argv.splice(1, 1, join(root, "apps/cli/bin/rbs.js"), "serve");
await import("../apps/cli/bin/rbs.js");
