import { run } from "./project.mjs";

const results = [
  run(process.execPath, ["scripts/generate.mjs"]),
  run("tsc", ["-p", "tsconfig.json"]),
  run("tsc", ["-p", "apps/web/tsconfig.json", "--noEmit"]),
];
process.exitCode = results.every(Boolean) ? 0 : 1;
