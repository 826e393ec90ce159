#!/usr/bin/env node
// Old versions of Node must be able to parse this file, to be told that they are too old.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const [major, minor] = process.versions.node.split(".").map(Number);
const main = new URL("../dist/main.js", import.meta.url);

if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`rbs needs Node 20.19 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}
if (!existsSync(main)) {
  console.error(
    'rbs is not built. Run "npm run build" in its checkout (before "npm pack", if you install that).',
  );
  process.exit(1);
}
if (!process.env.RBS_PAGES_DIR) process.env.RBS_PAGES_DIR = fileURLToPath(new URL("pages", main));

import(main.href).catch((error) => {
  console.error(error);
  process.exit(1);
});
