import type { Database, Queryable } from "../database/index.ts";

export interface MetricSample {
  name: string;
  labels: Record<string, string>;
  value: number;
}

/** Rows are locked in one order, so that two workers cannot deadlock. */
export async function addToTotals(sql: Queryable, samples: MetricSample[]): Promise<void> {
  if (samples.length === 0) return;
  await sql.query(
    `INSERT INTO metric_totals (name, labels, value)
     SELECT name, labels, sum(value) FROM unnest($1::text[], $2::text[], $3::float8[]) AS s (name, labels, value)
     GROUP BY 1, 2 ORDER BY 1, 2
     ON CONFLICT (name, labels) DO UPDATE SET value = metric_totals.value + excluded.value`,
    [
      samples.map(({ name }) => name),
      samples.map(({ labels }) => JSON.stringify(labels)),
      samples.map(({ value }) => value),
    ],
  );
}

export async function readTotals(db: Database): Promise<MetricSample[]> {
  const { rows } = await db.pool.query("SELECT name, labels, value FROM metric_totals ORDER BY 1, 2");
  return rows.map((row) => ({ ...row, labels: JSON.parse(row.labels) }));
}
