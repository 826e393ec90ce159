import { build, install } from "./set-up.mjs";

await install();
await build({ onlyIfChanged: process.argv.includes("--if-changed") });
