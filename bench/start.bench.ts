import { setTimeout as sleep } from "node:timers/promises";
import { call, type ScriptedReply, type ScriptedRequest } from "@rbs/agent/testing";
import { type Measurement, median } from "./measurement.ts";
import { installScript, sourceFiles } from "./support/files.ts";
import { emptySandboxMs, mustBeDone, withTeam } from "./support/team.ts";

const INSTALLED_FILES = 50_000;
const ROUNDS = 7;
/** Lets the worker remove the last session's clone, and make the next one ready. */
const REST_MS = 12_000;

/** From the call that the dashboard's Start button makes, to the model's first request. The worker is another process. */
export default function start(): Promise<Measurement[]> {
  const arrivals: number[] = [];
  const script = ({ turn, lastResults }: ScriptedRequest): ScriptedReply => {
    arrivals[turn] = performance.now();
    if (turn === 0) return call("run_terminal_command", { command: "ls node_modules | wc -l" });
    return `Found ${lastResults[0]?.text}`;
  };
  const options = {
    script,
    files: {
      ...sourceFiles(500),
      "install.cjs": installScript(INSTALLED_FILES),
      ".gitignore": "node_modules\n",
    },
    settings: { setupCommand: "node install.cjs" },
    env: { RBS_IDLE_SECONDS: "0" },
  };
  return withTeam(options, async (team) => {
    mustBeDone(await team.run("Fill the cache"));
    const [requests, results]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      await sleep(REST_MS);
      const begin = performance.now();
      const { text } = await team.run("Look");
      if (!text?.includes("Found 500")) throw new Error(`The set-up's files are missing: ${text}`);
      requests.push((arrivals[0] ?? Number.NaN) - begin);
      results.push((arrivals[1] ?? Number.NaN) - begin);
    }
    await sleep(REST_MS);
    const [request, empty] = [median(requests), await emptySandboxMs()];
    return [
      {
        name: "From Start to the first request, with a cached set-up of 50,000 files, against an empty sandbox",
        value: request / empty,
        target: { atMost: 3 },
        detail: `${request.toFixed(0)} ms against ${empty.toFixed(0)} ms; the first result after ${median(results).toFixed(0)} ms`,
      },
    ];
  });
}
