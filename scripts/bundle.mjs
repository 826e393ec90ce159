// Bundles the CLI, the server and the worker into apps/cli/dist, which then needs only Node and sharp.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { exclusively, fail, root, say } from "./project.mjs";

const dist = join(root, "apps/cli/dist");
const draft = join(root, ".cache/bundle");
const pages = join(root, "apps/web/out");

// CommonJS dependencies expect these three names, which ES modules lack.
const banner = `import { createRequire as __rbsRequire } from "node:module";
const require = __rbsRequire(import.meta.url), __filename = import.meta.filename, __dirname = import.meta.dirname;`;

/** Most licences ask that their text travels with a copy of the code. */
function licences(inputs) {
  const folders = new Set(inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]));
  folders.delete(undefined);
  return [...folders].sort().map((folder) => {
    const read = (name) => readFileSync(join(root, folder, name), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(join(root, folder)).filter((file) =>
      /^(licen[sc]e|notice)(\.\w+)?$/i.test(file),
    );
    return [`## ${name} ${version} (${license ?? "see text"})`, ...files.map(read)].join("\n\n");
  });
}

/** The `browser` tool sends these files into a sandbox as they are, and looks for them beside the chunks. */
function copyBrowserFiles() {
  const folder = join(root, "packages/features/src/web-tools/browser");
  cpSync(join(folder, "browser-driver.js"), join(draft, "browser-driver.js"));
  for (const name of JSON.parse(readFileSync(join(folder, "playwright-files.json"), "utf8")))
    cpSync(join(root, "node_modules/playwright-core", name), join(draft, "playwright-core", name));
}

async function bundle() {
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  const { metafile } = await build({
    absWorkingDir: root,
    // The launcher and the readers run apart from the worker's own thread, and are looked for beside the chunks.
    entryPoints: {
      main: "apps/cli/src/main.ts",
      "git-launcher": "packages/git/src/launcher/git-launcher.js",
      "pdf-reader": "packages/agent/src/tools/pdf-reader.js",
      "page-reader": "packages/features/src/web-tools/fetch/page-reader.js",
    },
    outdir: draft,
    bundle: true,
    // Each command loads only its own chunks, so `rbs eval` does not wait for Prisma.
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    // Each start parses megabytes of this. Names and short lines keep stack traces readable.
    minifyWhitespace: true,
    lineLimit: 160,
    legalComments: "none",
    banner: { js: banner },
    // Native code, and the compiler that graphile-worker loads only for a config file.
    // Of these only sharp is required, so it is the root package's one dependency.
    external: ["sharp", "*.node", "pg-native", "cpu-features", "bufferutil", "utf-8-validate", "typescript"],
    metafile: true,
    logLevel: "warning",
  });
  writeFileSync(join(draft, "LICENSES.md"), licences(Object.keys(metafile.inputs)).join("\n\n"));
  copyBrowserFiles();
  if (existsSync(pages)) cpSync(pages, join(draft, "pages"), { recursive: true });
  else say('The pages are not built, so this bundle has no dashboard. "npm run build" makes both.');
  rmSync(dist, { recursive: true, force: true });
  renameSync(draft, dist);
}

await exclusively("bundle", bundle).catch((error) => fail(error.errors ? "Bundling failed." : error.stack));
