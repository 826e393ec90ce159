import pg from "pg";

const CONNECT_TIMEOUT_MS = 30_000;

export interface PoolOptions {
  /** The most connections that the pool opens. Default 10. */
  poolSize?: number;
  /** Keep it below the lease time, so that a frozen worker's row locks end first. Default 10 s. */
  idleInTransactionMs?: number;
}

/** An unheard `error` event ends the process. The query in flight rejects with the same error. */
function ignoreDroppedConnection(): void {}

export function createPool(url: string, options: PoolOptions): pg.Pool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    max: options.poolSize ?? 10,
    idle_in_transaction_session_timeout: options.idleInTransactionMs ?? 10_000,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    application_name: "rbs",
    // Prisma's adapter reads and writes timestamps as if the session were in UTC.
    // Every query here is short, so compiling one costs more than running it.
    options: "-c timezone=UTC -c jit=off",
    types,
  });
  pool.on("error", ignoreDroppedConnection);
  pool.on("connect", (client) => client.on("error", ignoreDroppedConnection));
  return pool;
}

/** A connection of its own, for locks that must last as long as it does. */
export async function connect(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  client.on("error", ignoreDroppedConnection);
  await client.connect();
  return client;
}
