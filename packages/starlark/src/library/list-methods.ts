import { EvaluationError } from "../errors.ts";
import { chargeGrowth, chargeScan } from "../limits.ts";
import { methodTable } from "../values/builtin.ts";
import { indexOfValue } from "../values/compare.ts";
import { expectElements, expectInt } from "../values/expect.ts";
import { clampIndex, elementIndex, window } from "../values/positions.ts";
import { brief } from "../values/repr.ts";
import type { List } from "../values/sequences.ts";
import type { Value } from "../values/value.ts";

const [listMethods, define] = methodTable<List>();

export { listMethods };

function removeAt(list: List, index: number): Value {
  chargeScan(list.size - index);
  return list.items.splice(index, 1)[0] ?? null;
}

define("append", ["x"], (list, { x }) => list.append(x));

define("extend", ["iterable"], (list, { iterable }) => list.extend(expectElements(iterable, "extend")));

define("clear", [], (list) => {
  list.checkMutable("clear");
  list.items = [];
});

define("index", ["x", "start?", "end?"], (list, args) => {
  const index = indexOfValue(list.items, args.x, ...window(args, list.size, "index"));
  if (index < 0) throw new EvaluationError(`index: ${brief(args.x)} not found in list`);
  return BigInt(index);
});

define("insert", ["index", "x"], (list, { index, x }) => {
  list.checkMutable("insert into");
  const position = clampIndex(expectInt(index, "insert: index"), list.size);
  chargeGrowth(list.size + 1, 1);
  chargeScan(list.size - position);
  list.items.splice(position, 0, x);
});

define("pop", ["index?"], (list, { index = -1n }) => {
  list.checkMutable("pop from");
  return removeAt(list, elementIndex(index, list.size, "list"));
});

define("remove", ["x"], (list, { x }) => {
  list.checkMutable("remove from");
  const index = indexOfValue(list.items, x);
  if (index < 0) throw new EvaluationError(`remove: ${brief(x)} not found in list`);
  removeAt(list, index);
});
