import type { UsageReport } from "@rbs/protocol";
import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { type Measure, PART_COLOURS } from "./measures.ts";

export const DAY_MS = 86_400_000;
const MAX_DAYS = 1100;
const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 12 } };

export function dayAt(ms: number): string {
  return new Date(ms).toISOString().slice(0, 10);
}

function dayName(day: unknown): string {
  return new Date(String(day)).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}

export interface DailyChartProps {
  measure: Measure;
  rows: UsageReport["rows"];
  from: string;
  to: string;
}

export function DailyChart({ measure, rows, from, to }: DailyChartProps): ReactNode {
  const byDay = new Map(rows.map((row) => [row.key, row]));
  const isLong = Date.parse(to) - Date.parse(from) > MAX_DAYS * DAY_MS;
  const [first, last] = isLong ? [rows[0]?.key ?? to, rows.at(-1)?.key ?? to] : [from, to];
  // Days without work keep their place, so that the axis is one of time.
  const data = Array.from({ length: (Date.parse(last) - Date.parse(first)) / DAY_MS + 1 }, (_, index) => {
    const day = dayAt(Date.parse(first) + index * DAY_MS);
    const row = byDay.get(day);
    return { day, ...Object.fromEntries(measure.parts.map((part) => [part.name, row ? part.of(row) : 0])) };
  });
  return (
    <BarChart
      responsive
      data={data}
      aria-label={`${measure.name} by day`}
      className="h-56 w-full"
      margin={{ top: 8, right: 0, bottom: 0, left: 0 }}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis
        dataKey="day"
        tickFormatter={dayName}
        minTickGap={32}
        interval="equidistantPreserveEnd"
        {...AXIS}
      />
      <YAxis
        width="auto"
        tickFormatter={measure.format}
        allowDecimals={measure.id === "cost" || measure.id === "cache"}
        domain={[0, measure.id === "cache" ? 1 : "auto"]}
        {...AXIS}
      />
      <Tooltip
        isAnimationActive={false}
        cursor={{ fill: "var(--panel)" }}
        labelFormatter={dayName}
        formatter={(value) => measure.format(Number(value))}
        separator=": "
        itemStyle={{ color: "var(--ink)", padding: 0 }}
        contentStyle={{ background: "var(--page)", borderColor: "var(--line)", borderRadius: 6 }}
      />
      {measure.parts.map(({ name }, index) => (
        <Bar
          key={name}
          dataKey={name}
          stackId="day"
          fill={PART_COLOURS[index]}
          maxBarSize={40}
          isAnimationActive={false}
        />
      ))}
    </BarChart>
  );
}
