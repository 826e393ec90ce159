// The steps that make a fresh clone ready. They may import only what Node itself has.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exclusively, fail, hash, readIfPresent, root, run, say } from "./project.mjs";

const SOURCES = ["apps", "packages", "prisma", "scripts"];
const ROOT_SOURCES = ["package.json", "package-lock.json", "tsconfig.json", "turbo.json"];
const NOT_SOURCE = /^(\..*|node_modules|dist|out|generated|next-env\.d\.ts|.*\.(test\.tsx?|tsbuildinfo))$/;
const stampFile = join(root, ".cache/build-stamp");

function checkNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    fail(`RBS Teams needs Node 20.19 or later, and this is ${process.versions.node}.`);
}

/** npm records what it installed in node_modules/.package-lock.json. */
function isInstalled() {
  const packages = (path) => JSON.parse(readIfPresent(join(root, path)) ?? "{}").packages ?? {};
  const installed = packages("node_modules/.package-lock.json");
  return Object.entries(packages("package-lock.json")).every(([path, wanted]) => {
    const found = installed[path];
    if (!path.includes("node_modules/")) return true;
    return found ? found.version === wanted.version : wanted.optional || wanted.devOptional;
  });
}

export async function install() {
  checkNode();
  await exclusively("install", () => {
    if (isInstalled()) return;
    say("Installing dependencies");
    const command = existsSync(join(root, "node_modules")) ? ["install", "--no-save"] : ["ci"];
    if (
      !run("npm", [...command, "--include=dev", "--ignore-scripts", "--loglevel=error"], { stdio: [0, 2, 2] })
    )
      fail("Installing failed; npm's message is above.");
  });
}

function sourceFiles(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !NOT_SOURCE.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return sourceFiles(path);
      return entry.isFile() ? [path] : [];
    });
}

function sourceStamp() {
  const paths = [...ROOT_SOURCES, ...SOURCES.flatMap(sourceFiles)].sort();
  return hash(paths.map((path) => [path, readFileSync(join(root, path), "latin1")]));
}

export async function build({ onlyIfChanged }) {
  await exclusively("build", () => {
    const stamp = sourceStamp();
    const built = ["main.js", "pages"].every((name) => existsSync(join(root, "apps/cli/dist", name)));
    if (onlyIfChanged && built && readIfPresent(stampFile) === stamp) return;
    say("Building the dashboard and the rbs command (the first time takes a minute or two)");
    const logs = `--output-logs=${onlyIfChanged ? "errors-only" : "new-only"}`;
    if (!run("turbo", ["run", "@rbs/cli#build", logs], { stdio: ["ignore", 2, 2] }))
      fail("The build failed; the cause is above.");
    writeFileSync(stampFile, stamp);
  });
}
