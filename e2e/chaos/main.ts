import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { isolate } from "../../scripts/test-environment.mjs";
import { CAN_MOUNT } from "./fleet.ts";
import { runChaos } from "./run.ts";

isolate(process.env);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    faults: { type: "string", default: "210" },
    // Seconds for which a failed run's database and logs stay up for a look.
    hold: { type: "string", default: "0" },
  },
});
if (!CAN_MOUNT) console.log("No disk is filled: this machine allows no mount namespace.");
const { problems, ...figures } = await runChaos({
  seed: values.seed,
  faults: Number(values.faults),
  plans: 4,
  say: console.log,
  async onProblems(found, { root, env }) {
    console.log(`${found.join("\n")}\nFiles: ${root}\nDatabase: ${env.DATABASE_URL}`);
    await sleep(Number(values.hold) * 1000);
  },
});
console.log(figures);
console.log(problems.length === 0 ? "Every promise held." : `${problems.length} promises broke.`);
process.exit(problems.length === 0 ? 0 : 1);
