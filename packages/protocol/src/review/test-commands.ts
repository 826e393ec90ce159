const RUNNERS =
  /^(pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|bats|tsc|mypy|pyright|eslint|ruff|flake8|pylint|rubocop|golangci-lint|shellcheck)$/;
/** Programs that run whatever task their arguments name. */
const LAUNCHERS =
  /^(npm|pnpm|yarn|bun|deno|node|make|just|task|rake|go|cargo|dotnet|mvnw?|gradlew?|bazel|mix|swift|sbt|turbo|nx|playwright|biome|composer|rails|rbs|manage\.py|(ba|z)?sh|python[\d.]*|ruby)$/;
const WRAPPERS = /^(\w+=.*|-.*|\d+[smh]?|npx|bunx|uvx?|poetry|pipenv|bundle|run|exec|env|time|timeout)$/;
const INSTALLS = /^(i|install|add|remove|uninstall|get|pip)$/;
const CHECK_WORD = /(^|[^a-z])(tests?|specs?|checks?|lint|typecheck|verify|vet|clippy|e2e)([^a-z]|$)/i;
const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"/g;
const HERE_DOCUMENT = /<<-?\s*['"]?(\w+)['"]?[^\n]*\n[\s\S]*?\n\s*\1\b/g;
const MAX_COMMAND_LENGTH = 4000;

function isCheck(simpleCommand: string): boolean {
  const words = simpleCommand.split(/[\s()]+/).filter(Boolean);
  const start = words.findIndex((word) => !WRAPPERS.test(word));
  const [path = "", ...rest] = start === -1 ? [] : words.slice(start);
  const program = path.slice(path.lastIndexOf("/") + 1);
  if (rest.includes("--version") || rest.includes("--help")) return false;
  if (RUNNERS.test(program)) return true;
  if (!LAUNCHERS.test(program)) return path.includes("/") && CHECK_WORD.test(path);
  return (
    !rest.some((word) => INSTALLS.test(word)) &&
    rest.some((word) => RUNNERS.test(word) || CHECK_WORD.test(word))
  );
}

/** Null for a command that runs no test, linter or type check. In `npm test | tail`, the exit code is `tail`'s. */
export function readTestCommand(command: string): { exitCodeTells: boolean } | null {
  const bare = command.slice(0, MAX_COMMAND_LENGTH).replace(HERE_DOCUMENT, "").replace(QUOTED, "''");
  const pieces = bare
    .replaceAll("\\\n", " ")
    .replace(/[\s;]+$/, "")
    .split(/(&&|\|\||[|;\n])/);
  const first = pieces.findIndex(isCheck);
  if (first === -1) return null;
  const passesFailureOn = (operator: string): boolean =>
    operator === "&&" ||
    (operator === "|" ? /\bpipefail\b/.test(bare) : operator !== "||" && /\bset -\w*e/.test(bare));
  return {
    exitCodeTells: pieces.slice(first).every((piece, index) => index % 2 === 0 || passesFailureOn(piece)),
  };
}

/** For a workspace's own tools, such as `run_tests`. */
export function isTestTool(name: string): boolean {
  return (
    !name.startsWith("mcp__") &&
    !/^(get|list|find|read|write|create|add)_/.test(name) &&
    CHECK_WORD.test(name)
  );
}
