import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root, toolEnvironment } from "./project.mjs";

const IMPORTS = [
  "@rbs/protocol",
  "@rbs/sandbox",
  "@rbs/api",
  "@rbs/store/testing",
  "../../store/src/index.ts",
];

function allowedIn(file) {
  const folder = fs.mkdtempSync(join(tmpdir(), "rbs-layers-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const name of ["biome.json", "biome.layers.json", ".gitignore"])
    fs.copyFileSync(join(root, name), join(folder, name));
  fs.mkdirSync(dirname(join(folder, file)), { recursive: true });
  fs.writeFileSync(join(folder, file), IMPORTS.map((name) => `import "${name}";\n`).join(""));
  const { stdout } = spawnSync("biome", ["lint", "--reporter=github", file], {
    cwd: folder,
    env: toolEnvironment(),
    encoding: "utf8",
  });
  return IMPORTS.filter((_, index) => !stdout.includes(`,line=${index + 1},`));
}

test.each([
  ["packages/git/src/a.ts", ["@rbs/sandbox"]],
  ["packages/git/src/a.test.ts", ["@rbs/sandbox", "@rbs/store/testing"]],
  ["apps/web/src/a.tsx", ["@rbs/protocol"]],
  ["apps/web/server/a.ts", ["@rbs/protocol", "@rbs/api"]],
])("the linter lets %s import only %j", (file, allowed) => {
  expect(allowedIn(file)).toEqual(allowed);
});

test("every package has a layer", () => {
  const layers = fs.readFileSync(join(root, "biome.layers.json"), "utf8");
  for (const name of fs.readdirSync(join(root, "packages")))
    expect(layers).toContain(`"packages/${name}/**"`);
});
