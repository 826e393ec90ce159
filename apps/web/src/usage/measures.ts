import { cacheHitRate, formatCost, totalTokens, type UsageFigures } from "@rbs/protocol";
import { formatCacheHits, formatRate, formatTime } from "@/review/figures.tsx";
import { formatCompact, formatNumber, plural } from "@/ui/index.ts";

export interface Measure {
  id: string;
  name: string;
  /** The parts that a bar is stacked from. */
  parts: { name: string; of(figures: UsageFigures): number }[];
  format(value: number): string;
  text(figures: UsageFigures): string;
  note(figures: UsageFigures): string;
}

export const COST: Measure = {
  id: "cost",
  name: "Cost",
  parts: [{ name: "Cost", of: ({ usd }) => usd }],
  format: (usd) =>
    `$${usd.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: usd < 0.1 ? 4 : 2 })}`,
  text: formatCost,
  note: ({ sessions, steps }) => `${plural(sessions, "session")}, ${plural(steps, "step")}`,
};

export const MEASURES: Measure[] = [
  COST,
  {
    id: "tokens",
    name: "Tokens",
    parts: [
      { name: "Output", of: ({ output }) => output },
      { name: "Uncached input", of: ({ input, cacheWrite }) => input + cacheWrite },
      { name: "Cached input", of: ({ cacheRead }) => cacheRead },
    ],
    format: formatCompact,
    text: (figures) => formatCompact(totalTokens(figures)),
    note: ({ output }) => `${formatCompact(output)} output`,
  },
  {
    id: "cache",
    name: "Cache hit rate",
    parts: [{ name: "Cache hit rate", of: (figures) => cacheHitRate(figures) ?? 0 }],
    format: formatRate,
    text: formatCacheHits,
    note: () => "Of all input tokens",
  },
  {
    id: "duration",
    name: "Duration",
    parts: [
      { name: "Model", of: ({ modelMs }) => modelMs },
      { name: "Tools", of: ({ toolMs }) => toolMs },
    ],
    format: formatTime,
    text: ({ modelMs, toolMs }) => formatTime(modelMs + toolMs),
    note: ({ modelMs }) => `${formatTime(modelMs)} in the model`,
  },
  {
    id: "failures",
    name: "Failures",
    parts: [
      { name: "Failed agents", of: ({ failedAgents }) => failedAgents },
      { name: "Failed tool calls", of: ({ failedCalls }) => failedCalls },
    ],
    format: formatNumber,
    text: ({ failedAgents, failedCalls }) => formatNumber(failedAgents + failedCalls),
    note: ({ failedAgents, failedCalls }) =>
      `${plural(failedAgents, "agent")}, ${plural(failedCalls, "call")}`,
  },
];

export const PART_COLOURS = [
  "var(--accent)",
  "color-mix(in srgb, var(--accent) 55%, var(--page))",
  "color-mix(in srgb, var(--muted) 45%, var(--page))",
];

export function sumOf(measure: Measure, figures: UsageFigures): number {
  return measure.parts.reduce((sum, part) => sum + part.of(figures), 0);
}
