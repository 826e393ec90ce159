// Runs each benchmark in a process of its own, so that none warms or bloats another.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isolate } from "../scripts/test-environment.mjs";
import type { Measurement } from "./measurement.ts";

const SUFFIX = ".bench.ts";
const CHILD_FLAG = "--child";

async function measureHere(name: string): Promise<void> {
  const benchmark = await import(pathToFileURL(join(import.meta.dirname, name + SUFFIX)).href);
  process.send?.(await benchmark.default(), () => process.exit(0));
}

async function measureInChild(name: string): Promise<Measurement[] | undefined> {
  const child = fork(import.meta.filename, [CHILD_FLAG, name], {
    execArgv: [...process.execArgv, "--expose-gc"],
    env: isolate({ ...process.env }),
    // JSON would turn NaN into null, which compares as zero.
    serialization: "advanced",
  });
  let measurements: Measurement[] | undefined;
  child.on("message", (message) => {
    measurements = message as Measurement[];
  });
  await once(child, "close");
  return measurements;
}

function toRow({ name, value, unit = "×", target, detail }: Measurement): string[] {
  const met = "atMost" in target ? value <= target.atMost : value >= target.atLeast;
  const bound = "atMost" in target ? `≤ ${target.atMost}` : `≥ ${target.atLeast}`;
  return [
    name,
    `${Number(value.toPrecision(4))} ${unit}`,
    `${bound} ${unit}`,
    met ? "met" : "missed",
    detail,
  ];
}

function printTable(rows: string[][]): void {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(width(column)))
        .join("  ")
        .trimEnd(),
    );
}

async function measureAll(names: string[]): Promise<number> {
  const known = readdirSync(import.meta.dirname)
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) {
    console.error(`No benchmark is named "${unknown}". Use one of: ${known.join(", ")}.`);
    return 2;
  }
  const rows: string[][] = [];
  for (const name of names.length > 0 ? names : known) {
    console.error(`Running ${name}`);
    const measurements = await measureInChild(name);
    rows.push(...(measurements?.map(toRow) ?? [[name, "", "", "failed", "Its error is above."]]));
  }
  printTable([["Measure", "Value", "Target", "Result", "Detail"], ...rows]);
  return rows.every((row) => row[3] === "met") ? 0 : 1;
}

const args = process.argv.slice(2);
if (args[0] === CHILD_FLAG && args[1]) await measureHere(args[1]);
else process.exitCode = await measureAll(args);
