import { openSync, readdirSync, readFileSync } from "node:fs";

const CLOSE_ON_EXEC = 0o2000000;

let inherited: { numbers: number[]; blank: number } | undefined;

/**
 * A `stdio` list of `count` pipes. Descriptors that the worker inherited from whatever started it
 * would pass on into the sandbox, so /dev/null takes their place.
 */
export function pipesOnly(count: number): ("pipe" | "ignore" | number)[] {
  inherited ??= { numbers: survivorsOfExec(), blank: openSync("/dev/null", "r") };
  const { numbers, blank } = inherited;
  const length = Math.max(count, ...numbers.map((number) => number + 1));
  return Array.from({ length }, (_, number) => {
    if (number < count) return "pipe";
    return numbers.includes(number) ? blank : "ignore";
  });
}

function survivorsOfExec(): number[] {
  return readdirSync("/proc/self/fdinfo")
    .map(Number)
    .filter((number) => {
      try {
        const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${number}`, "utf8"))?.[1];
        return (Number.parseInt(flags ?? "0", 8) & CLOSE_ON_EXEC) === 0;
      } catch {
        return false;
      }
    });
}
