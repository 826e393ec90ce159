// Writes the Prisma client and the embedded migrations into packages/store/src/generated.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { readMigrations, readSchema } from "./prisma-files.mjs";
import { exclusively, fail, hash, readIfPresent, root, run, toolEnvironment } from "./project.mjs";

const generated = join(root, "packages/store/src/generated");
const draft = join(root, ".cache/generate");

/** Tests may be importing these files right now, so each is replaced whole, and only if it differs. */
function publish(path, content) {
  const target = join(generated, path);
  if (readIfPresent(target) === content) return;
  fs.mkdirSync(dirname(target), { recursive: true });
  fs.writeFileSync(`${target}.tmp`, content);
  fs.renameSync(`${target}.tmp`, target);
}

function filesUnder(folder) {
  return fs.readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".ts"));
}

function generateClient() {
  const schema = readSchema();
  const stamp = hash(schema, readIfPresent(join(root, "node_modules/prisma/package.json")));
  if (readIfPresent(join(generated, "stamp")) === stamp) return true;

  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { recursive: true });
  for (const { path, content } of schema)
    fs.writeFileSync(join(draft, path), content.replace(/^(\s*output\s*=\s*)".*"/m, '$1"./client"'));
  // Generating never runs the schema engine, but downloads it unless this names some program.
  const env = { ...toolEnvironment(), PRISMA_SCHEMA_ENGINE_BINARY: process.execPath };
  if (!run("prisma", ["generate", "--no-hints", "--schema", draft], { env, stdio: ["ignore", "ignore", 2] }))
    return false;

  const files = filesUnder(join(draft, "client"));
  for (const path of files)
    publish(join("prisma", path), fs.readFileSync(join(draft, "client", path), "utf8"));
  for (const path of filesUnder(join(generated, "prisma")))
    if (!files.includes(path)) fs.rmSync(join(generated, "prisma", path));
  publish("stamp", stamp);
  return true;
}

const succeeded = await exclusively("generate", () => {
  const list = JSON.stringify(readMigrations(), null, 2);
  publish(
    "migrations.ts",
    `// Made from prisma/migrations by "npm run generate".\nexport const migrations: { name: string; sql: string }[] = ${list};\n`,
  );
  return generateClient();
});
if (!succeeded) fail("The Prisma client could not be generated from prisma/schema.");
