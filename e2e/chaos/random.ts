import { createHash } from "node:crypto";

export type Random = (below: number) => number;

export function seeded(seed: string): Random {
  let draws = 0;
  return (below) => createHash("sha256").update(`${seed}:${draws++}`).digest().readUInt32BE() % below;
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[random(items.length)] as Item;
}
