interface Field {
  title: string;
  low: number;
  high: number;
  /** Stand for the numbers from `low` on. */
  names?: string[];
}

const WEEKDAY = { title: "weekday", low: 0, high: 7, names: "sun mon tue wed thu fri sat".split(" ") };
const FIELDS: Field[] = [
  { title: "minute", low: 0, high: 59 },
  { title: "hour", low: 0, high: 23 },
  { title: "day", low: 1, high: 31 },
  { title: "month", low: 1, high: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  WEEKDAY,
];

const SHORTHANDS = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
]);

/** Checks a cron schedule, and rewrites it with only what every scheduler reads: numbers, ranges and steps of `*`. */
export function normaliseSchedule(schedule: string): string {
  const text = schedule.trim().toLowerCase();
  const fields = (SHORTHANDS.get(text) ?? text).split(/\s+/);
  if (fields.length !== FIELDS.length)
    throw new Error(`schedule needs five fields (minute hour day month weekday), such as "0 6 * * 1"`);
  return FIELDS.map((field, index) =>
    (fields[index] ?? "")
      .split(",")
      .map((item) => normaliseItem(item, field))
      .join(","),
  ).join(" ");
}

function normaliseItem(item: string, field: Field): string {
  const { title, low, high, names = [] } = field;
  const toNumber = (text = ""): number => {
    if (names.includes(text)) return low + names.indexOf(text);
    return /^\d+$/.test(text) ? Number(text) : Number.NaN;
  };
  const [, from, to, stepText] = /^(\*|\w+)(?:(?<!\*)-(\w+))?(?:\/(\d+))?$/.exec(item) ?? [];
  const step = Number(stepText ?? 1);
  const first = from === "*" ? low : toNumber(from);
  const isOpen = from === "*" || (to === undefined && stepText !== undefined);
  let last = isOpen ? high : toNumber(to ?? from);
  if (field === WEEKDAY && last === 0 && first > 0) last = 7;
  if (!(low <= first && first <= last && last <= high && step >= 1 && step <= high))
    throw new Error(`schedule: "${item}" is no ${title}; use numbers from ${low} to ${high}`);
  if (from === "*") return item;
  const endsOnSunday = field === WEEKDAY && last === 7;
  if (step === 1 && !endsOnSunday) return first === last ? `${first}` : `${first}-${last}`;
  const numbers = Array.from(
    { length: Math.floor((last - first) / step) + 1 },
    (_, index) => first + index * step,
  );
  return [...new Set(numbers.map((number) => (endsOnSunday ? number % 7 : number)))].join(",");
}
