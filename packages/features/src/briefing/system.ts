import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type AgentContext, sha256, startOf } from "@rbs/runtime";
import { briefingState } from "./state.ts";

const PROBE_TIMEOUT_MS = 5000;

const ALWAYS = ["git --version", "node --version", "python3 --version"];
/** Some of these take a third of a second to start, so each is asked only where a file calls for it. */
const BY_FILE: Record<string, string[]> = {
  "package.json": ["npm --version"],
  "pnpm-lock.yaml": ["pnpm --version"],
  "yarn.lock": ["yarn --version"],
  "bun.lock": ["bun --version"],
  "uv.lock": ["uv --version"],
  "poetry.lock": ["poetry --version"],
  "go.mod": ["go version"],
  "Cargo.toml": ["rustc --version", "cargo --version"],
  "pom.xml": ["java -version", "mvn --version"],
  "build.gradle": ["java -version"],
  "build.gradle.kts": ["java -version"],
  Gemfile: ["ruby --version"],
  "composer.json": ["php --version"],
  "CMakeLists.txt": ["cmake --version", "cc --version"],
  Makefile: ["make --version"],
};

function probeScript(paths: string[]): string {
  const names = new Set(paths.map((path) => path.slice(path.lastIndexOf("/") + 1)));
  const wanted = Object.entries(BY_FILE).flatMap(([file, commands]) => (names.has(file) ? commands : []));
  return `echo "$(. /etc/os-release && printf '%s, ' "$PRETTY_NAME")$(uname -sm)"
version() {
  if command -v "$1" >/dev/null; then echo "$1 $("$@" 2>&1 | grep -Eo '[0-9]+(\\.[0-9]+)+' | head -n 1)"
  else echo "$1 (not installed)"; fi
}
${[...new Set([...ALWAYS, ...wanted])].map((command) => `version ${command} &`).join("\n")}
wait`;
}

async function probe(agent: AgentContext, script: string): Promise<string> {
  const { sandbox } = await agent.environment();
  const { stdout } = await sandbox.exec(script, {
    // Asking for a version must neither download a toolchain nor edit the manifest.
    env: { COREPACK_ENABLE_NETWORK: "0", COREPACK_ENABLE_AUTO_PIN: "0", RUSTUP_AUTO_INSTALL: "0" },
    timeoutMs: PROBE_TIMEOUT_MS,
    maxOutputBytes: 2000,
    signal: agent.signal,
  });
  agent.signal.throwIfAborted();
  const [system, ...versions] = stdout.toString().trim().split(/ *\n/);
  return `The sandbox's system: ${system}. Tools: ${versions.sort().join(", ")}.`;
}

/** Where this machine keeps what the last sandbox of the same make said. Changed or foreign files must not speak to other sessions. */
function lastAnswerFile(agent: AgentContext, script: string): string | null {
  const { settings } = agent.stateOf(briefingState).runtime;
  const { repository, session, view } = agent.member;
  if (session.options.untrustedCode || view.head !== startOf(session).firstCommit) return null;
  const { image, setupCommand } = repository.settings;
  const make = [repository.id, settings.sandbox, image, setupCommand, session.options.local, script];
  return join(settings.home, "systems", sha256(JSON.stringify(make)));
}

/**
 * The sandbox's system, and the versions of the tools that these files call for. A team's sandboxes are alike, so one is
 * asked. The last session's answer spares the wait for a sandbox, and `correct` hears if this one's differs.
 */
export async function describeSystem(
  agent: AgentContext,
  paths: string[],
  correct: (text: string) => void,
): Promise<string> {
  const known = agent.stateOf(briefingState).systems;
  const remembered = known.get(agent.sessionId);
  if (remembered) return remembered;
  const script = probeScript(paths);
  const file = lastAnswerFile(agent, script);
  const last = file && (await readFile(file, "utf8").catch(() => null));
  const fresh = probe(agent, script).then(async (text) => {
    known.set(agent.sessionId, text);
    if (text === last) return text;
    if (last) correct(`A correction. ${text}`);
    if (file)
      await mkdir(dirname(file), { recursive: true })
        .then(() => writeFile(file, text))
        .catch(() => {});
    return text;
  });
  fresh.catch(() => {});
  return last || fresh;
}
