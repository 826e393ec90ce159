import type { Database } from "../database/index.ts";

export interface AttemptCount {
  count: number;
  secondsLeft: number;
}

/** Counts one more attempt in the key's window, which starts with its first attempt. */
export async function countAttempt(db: Database, key: string, windowSeconds: number): Promise<AttemptCount> {
  await db.pool.query(
    `DELETE FROM login_attempts
     WHERE key IN (SELECT key FROM login_attempts WHERE expires_at <= now() FOR UPDATE SKIP LOCKED)`,
  );
  const { rows } = await db.pool.query(
    `INSERT INTO login_attempts (key, count, expires_at) VALUES ($1, 1, now() + make_interval(secs => $2))
     ON CONFLICT (key) DO UPDATE SET count = login_attempts.count + 1
     RETURNING count, ceil(extract(epoch FROM expires_at - now()))::int AS "secondsLeft"`,
    [key, windowSeconds],
  );
  return rows[0];
}

export async function uncountAttempt(db: Database, key: string): Promise<void> {
  await db.pool.query("UPDATE login_attempts SET count = greatest(count - 1, 0) WHERE key = $1", [key]);
}

export async function forgetAttempts(db: Database, keyPrefix: string): Promise<void> {
  await db.pool.query("DELETE FROM login_attempts WHERE starts_with(key, $1)", [keyPrefix]);
}
