import { posix } from "node:path";
import { shellQuote } from "@rbs/sandbox";
import { expandBraces } from "@rbs/text";
import { z } from "zod";
import { defineTool, ToolError } from "./define-tool.ts";
import { absolutePath, repositoryPath } from "./sandbox-file.ts";
import { describeOutput, MAX_OUTPUT_BYTES, runScript, shellText } from "./shell.ts";
import { withoutLastWord } from "./truncate.ts";
import type { SandboxContext } from "./types.ts";

const MAX_LINE_CHARS = 400;
const MAX_CONTEXT_LINES = 200;

const searchInput = z.object({
  pattern: shellText.describe("A regular expression."),
  path: shellText.or(z.literal("")).optional().describe("A file or folder. Default: the whole repository."),
  glob: shellText
    .or(z.literal(""))
    .optional()
    .describe("Only files that match, such as *.ts or src/**/*.{js,css}."),
  ignore_case: z.boolean().optional(),
  context: z
    .int()
    .min(0)
    .max(MAX_CONTEXT_LINES)
    .optional()
    .describe("Lines to show before and after each match."),
  files_only: z.boolean().optional().describe("Only name the files that match."),
});

/** Unlike ripgrep, git and grep know no braces. */
function pathspecs(path: string, glob: string | undefined): string[] {
  if (!glob) return [`:(literal)${path}`];
  return expandBraces(glob).flatMap((one) => {
    const positive = one.replace(/^!/, "");
    const anchored = positive.includes("/") ? positive : posix.join(path, "**", positive);
    return one === positive ? [`:(glob)${anchored}`] : [`:(literal)${path}`, `:(glob,exclude)${anchored}`];
  });
}

function searchScript(input: z.infer<typeof searchInput>, path: string): string {
  const { pattern, glob, ignore_case, context, files_only } = input;
  const shape = files_only ? "-l" : `-n -H${context ? ` -C ${context}` : ""}`;
  const what = `${shape} ${ignore_case ? "-i " : ""}-e ${shellQuote(pattern)}`;
  const rg = `rg --no-config --hidden --no-require-git --crlf --sort path --max-columns ${MAX_LINE_CHARS} --max-columns-preview ${glob ? `-g ${shellQuote(glob)}` : ""} -g '!.git' ${what} -- ${shellQuote(path)}`;
  const git = (syntax: string): string =>
    `git -c core.quotePath=false grep --no-index --exclude-standard --no-color -I ${syntax} ${what} -- ${pathspecs(path, glob).map(shellQuote).join(" ")}`;
  const includes = glob
    ? expandBraces(glob).map((one) => shellQuote(`--include=${posix.basename(one)}`))
    : [];
  // Not every git is built with Perl's syntax, which is the nearest to ripgrep's.
  const fallback = posix.isAbsolute(path)
    ? `grep -rIE ${includes.join(" ")} ${what} -- ${shellQuote(path)}`
    : `${git("-P")} 2>/dev/null; status=$?; [ $status -le 1 ] && exit $status; ${git("-E")}`;
  return `[ -e ${shellQuote(path)} ] || { printf '%s\\n' ${shellQuote(`${path} does not exist`)} >&2; exit 2; }
if command -v rg >/dev/null; then exec ${rg}; fi
${fallback}`;
}

export const codeSearch = defineTool({
  name: "code_search",
  description:
    "Search the contents of files. Answers with path:line:text, and path-line-text for context. Binary files and those that git ignores are skipped.",
  effect: "read",
  display: {
    icon: "search",
    doing: "Searching for",
    did: "Searched for",
    subject: ["pattern"],
    kind: "search",
  },
  input: searchInput,
  async run(input, context: SandboxContext) {
    const given = input.path || ".";
    const path = repositoryPath(context.sandbox, given) ?? absolutePath(context.sandbox, given);
    const result = await runScript(searchScript(input, path), MAX_OUTPUT_BYTES, context);
    if (result.stdout.length > 0)
      return {
        output: describeOutput(result)
          .replace(/^\.\/|\r+(?=\n)/gm, "")
          .replace(/^.*(?= \[\.\.\. [^\]]*\]$)/gm, withoutLastWord)
          .trimEnd(),
      };
    const complaint = result.stderr.toString().trim();
    if (result.exitCode === 1 || complaint.includes("No files were searched"))
      return { output: "No matches." };
    throw new ToolError(
      `The search failed: ${complaint}\nCheck the path, and put a backslash before ( [ { . * + ? to find them literally.`,
    );
  },
});
