// Sets up and runs every test. Arguments narrow the run to the Vitest files that they match.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, root, run, say, toolEnvironment } from "./project.mjs";
import { build, install } from "./set-up.mjs";
import { isolate } from "./test-environment.mjs";
import { provideTestPrograms } from "./test-programs.mjs";

const filters = process.argv.slice(2);
const reportFile = join(root, ".cache/test-report.json");
const env = { ...isolate(toolEnvironment()), PLAYWRIGHT_JSON_OUTPUT_FILE: reportFile };

function runSuite(name, [program, ...args], count) {
  say(`Running the ${name}`);
  rmSync(reportFile, { force: true });
  const start = Date.now();
  const succeeded = run(program, args, { env });
  const report = readIfPresent(reportFile);
  const counts = report ? count(JSON.parse(report)) : { passed: 0, failed: 0, skipped: 0 };
  // A runner also fails outside any test: on a file that does not load, or an unhandled error.
  if (!succeeded) counts.failed ||= 1;
  return { name, seconds: Math.round((Date.now() - start) / 1000), ...counts };
}

function describe(suites) {
  const total = (key) => `${suites.reduce((sum, suite) => sum + suite[key], 0)} ${key}`;
  return ["passed", "failed", "skipped"].map(total).join(", ");
}

await install();
provideTestPrograms();
await build({ onlyIfChanged: true });

const suites = [
  runSuite(
    "unit and integration tests",
    ["vitest", "run", "--reporter=default", "--reporter=json", `--outputFile.json=${reportFile}`, ...filters],
    (report) => ({
      passed: report.numPassedTests,
      failed: report.numFailedTests,
      skipped: report.numPendingTests + report.numTodoTests,
    }),
  ),
];
if (filters.length === 0 && existsSync(join(root, "e2e/playwright.config.ts")))
  suites.push(
    runSuite(
      "browser tests",
      ["playwright", "test", "--config=e2e/playwright.config.ts", "--reporter=list,json"],
      ({ stats }) => ({
        passed: stats.expected + stats.flaky,
        failed: stats.unexpected,
        skipped: stats.skipped,
      }),
    ),
  );

console.log();
for (const suite of suites) console.log(`The ${suite.name} took ${suite.seconds} s: ${describe([suite])}`);
console.log(describe(suites));
process.exitCode = suites.some((suite) => suite.failed > 0) ? 1 : 0;
