import { mappingOf, type Tree, textOf } from "./tree.ts";

export interface Toolchain {
  setup: string;
  check: string;
  /** Empty where the default image will do. */
  image: string;
  /** The text in which its dependencies are named. */
  manifest: string;
}

// These commands may update a lock file, so that an agent can add a dependency by editing the manifest.

const NODE_MANAGERS = [
  {
    name: "pnpm",
    lockFiles: ["pnpm-lock.yaml"],
    setup: "corepack pnpm install --no-frozen-lockfile",
    check: "corepack pnpm test",
  },
  { name: "yarn", lockFiles: ["yarn.lock"], setup: "corepack yarn install", check: "corepack yarn test" },
  {
    name: "bun",
    lockFiles: ["bun.lock", "bun.lockb"],
    setup: "npx --yes bun install",
    check: "npx --offline bun run test",
  },
];
const NPM = {
  lockFiles: ["package-lock.json", "npm-shrinkwrap.json"],
  setup: "npm install --no-audit --no-fund",
  check: "npm test",
};

async function node(tree: Tree): Promise<Toolchain | null> {
  if (!tree.use("package.json")) return null;
  const manifest = await tree.json("package.json");
  const manager =
    NODE_MANAGERS.find(({ name }) => textOf(manifest.packageManager).startsWith(`${name}@`)) ??
    [NPM, ...NODE_MANAGERS].find(({ lockFiles }) => tree.find(...lockFiles)) ??
    NPM;
  tree.use(...manager.lockFiles);
  const test = textOf(mappingOf(manifest.scripts).test);
  const versionFile = tree.use(".nvmrc", ".node-version");
  const version = versionFile && /^\s*v?(\d+)/.exec(await tree.text(versionFile))?.[1];
  return {
    setup: manager.setup,
    check: test && !test.includes("no test specified") ? manager.check : "",
    image: version ? `node:${version}` : "",
    manifest: Object.keys({
      ...mappingOf(manifest.dependencies),
      ...mappingOf(manifest.devDependencies),
    }).join(" "),
  };
}

async function python(tree: Tree): Promise<Toolchain | null> {
  const project = tree.use("pyproject.toml", "setup.py", "Pipfile");
  const requirements = tree.matching((path) => /^requirements([-_.](dev|tests?))?\.txt$/.test(path));
  if (!project && requirements.length === 0) return null;
  const texts = await Promise.all(
    [...(project ? [project] : []), ...requirements].map((path) => tree.text(path)),
  );
  const manifest = texts.join("\n");
  const runner = /\bpytest\b/.test(manifest) ? "pytest" : "unittest discover";
  const hasTests = tree.matching((path) => /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/.test(path)).length > 0;
  const withTool = (tool: string, install: string, run: string): [string, string] => [
    `python3 -m venv ~/.tools && ~/.tools/bin/pip install ${tool} && ~/.tools/bin/${tool} ${install}`,
    `~/.tools/bin/${tool} ${run} python`,
  ];
  const withPip = (): [string, string] => {
    const wanted = requirements.length > 0 ? requirements.map((path) => `-r ${tree.use(path)}`) : ["-e ."];
    const extras = runner === "pytest" ? " pytest" : "";
    return [
      `python3 -m venv ~/.venv && ~/.venv/bin/pip install ${wanted.join(" ")}${extras}`,
      "~/.venv/bin/python",
    ];
  };
  const choose = (): [string, string] => {
    if (tree.use("uv.lock")) return withTool("uv", "sync", "run --no-sync");
    if (tree.use("poetry.lock")) return withTool("poetry", "install", "run");
    return tree.use("Pipfile") ? withTool("pipenv", "install --dev", "run") : withPip();
  };
  const [setup, interpreter] = choose();
  const versionFile = tree.use(".python-version");
  const version = versionFile && /^\s*(\d+\.\d+)/.exec(await tree.text(versionFile))?.[1];
  return {
    setup,
    check: hasTests ? `${interpreter} -m ${runner}` : "",
    image: version ? `python:${version}` : "",
    manifest,
  };
}

/** Only the workspace and the home folder outlast a set-up, and the official images install elsewhere. */
const OTHERS = [
  {
    manifest: "go.mod",
    lockFile: "go.sum",
    setup: 'go env -w GOMODCACHE="$HOME/go/pkg/mod" && go mod download',
    check: "go test ./...",
    image: (text: string) => `golang:${/^go\s+(\d+\.\d+)/m.exec(text)?.[1] ?? "1"}`,
  },
  {
    manifest: "Cargo.toml",
    lockFile: "Cargo.lock",
    setup: 'CARGO_HOME="$HOME/.cargo" cargo fetch',
    check: 'CARGO_HOME="$HOME/.cargo" cargo test --offline',
    image: () => "rust:1",
  },
  {
    manifest: "Gemfile",
    lockFile: "Gemfile.lock",
    setup: 'BUNDLE_PATH="$HOME/.gems" bundle install',
    check: 'BUNDLE_PATH="$HOME/.gems" bundle exec rake test',
    image: (text: string) => `ruby:${/^ruby\s+["'](\d+\.\d+(\.\d+)?)/m.exec(text)?.[1] ?? "3"}`,
  },
  {
    manifest: "pom.xml",
    lockFile: "pom.xml",
    setup: 'mvn -B -Dmaven.repo.local="$HOME/.m2" dependency:go-offline',
    check: 'mvn -B -o -Dmaven.repo.local="$HOME/.m2" test',
    image: () => "maven:3",
  },
  {
    manifest: "composer.json",
    lockFile: "composer.lock",
    setup: "composer install --no-interaction",
    check: "vendor/bin/phpunit",
    image: () => "composer:2",
  },
];

/** One for each language that has a manifest at the repository's top. */
export async function findToolchains(tree: Tree): Promise<Toolchain[]> {
  const found = [await node(tree), await python(tree)];
  for (const { manifest: path, lockFile, setup, check, image } of OTHERS) {
    if (!tree.use(path)) continue;
    tree.use(lockFile);
    const manifest = await tree.text(path);
    found.push({ setup, check, image: image(manifest), manifest });
  }
  return found.filter((toolchain) => toolchain !== null);
}
