import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import pg from "pg";

export interface SchemaFile {
  path: string;
  content: string;
}

/** The part of the WebAssembly global that we use; Node's types lack it. */
declare const WebAssembly: {
  instantiate(bytes: Uint8Array, imports: object): Promise<{ instance: { exports: object } }>;
};

let loading: Promise<void> | undefined;

/** The package's own entry imports its .wasm file as a module, which Node 20 cannot do. */
async function loadEngine(): Promise<void> {
  const folder = dirname(createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm"));
  const bytes = await readFile(join(folder, "schema_engine_bg.wasm"));
  const { instance } = await WebAssembly.instantiate(bytes, { "./schema_engine_bg.js": bindings });
  (bindings as unknown as { __wbg_set_wasm(exports: object): void }).__wbg_set_wasm(instance.exports);
  (instance.exports as { __wbindgen_start?(): void }).__wbindgen_start?.();
}

/** The catalog has columns of Postgres's one-byte "char" type, which Prisma's adapter refuses. */
function reportCharAsText(pool: pg.Pool): void {
  const query = pool.query.bind(pool);
  pool.query = (async (config: pg.QueryConfig) => {
    const result = await query(config);
    for (const field of result.fields ?? [])
      if (field.dataTypeID === pg.types.builtins.CHAR) field.dataTypeID = pg.types.builtins.TEXT;
    return result;
  }) as pg.Pool["query"];
}

/** The SQL that would make the database match the Prisma schema; empty if it does. */
export async function schemaDifference(url: string, files: SchemaFile[]): Promise<string> {
  loading ??= loadEngine();
  await loading;
  const pool = new pg.Pool({ connectionString: url }).on("error", () => {});
  reportCharAsText(pool);
  try {
    const engine = await bindings.SchemaEngine.new(
      { datamodels: files.map(({ path, content }) => [path, content]) },
      () => {},
      bindMigrationAwareSqlAdapterFactory(new PrismaPg(pool)),
    );
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: "." },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    if (exitCode === 0) return "";
    if (!stdout) throw new Error(`The schema engine ended with code ${exitCode} and no script.`);
    return stdout;
  } finally {
    await pool.end();
  }
}
