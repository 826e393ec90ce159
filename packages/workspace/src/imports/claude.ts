import type { Diagnostics } from "../diagnostics.ts";
import { pauseIfDue } from "../pause.ts";
import { BUILTIN_TOOL_NAMES } from "../tool-lists.ts";
import type { Skill, Subagent, ToolList, WorkspaceSources } from "../types.ts";
import { MarkdownFile } from "./front-matter.ts";

const AGENT_FILE = /^\.claude\/agents\/(?:.+\/)?([^/]+)\.md$/i;
const COMMAND_FILE = /^\.claude\/commands\/(.+)\.md$/i;
const SKILL_FILE = /^(\.(?:claude|agents)\/skills\/(?:.+\/)?([^/]+))\/SKILL\.md$/i;

const OUR_TOOLS: ReadonlyMap<string, string> = new Map([
  ["read", "read_files"],
  ["notebookread", "read_files"],
  ["write", "write_file"],
  ["edit", "str_replace"],
  ["multiedit", "str_replace"],
  ["notebookedit", "str_replace"],
  ["grep", "code_search"],
  ["glob", "list_files"],
  ["ls", "list_files"],
  ["bash", "run_terminal_command"],
  ["bashoutput", "wait_for_command"],
  ["task", "Task"],
  ["agent", "Task"],
  ["askuserquestion", "ask_user"],
]);

/** Words such as `inherit` and `sonnet` are no model id. An agent that has one runs on the session's model. */
const MODEL_FAMILIES = /^[a-z]+(?:\[\w+\])?$/i;

export function isClaudeFile(path: string): boolean {
  return [AGENT_FILE, COMMAND_FILE, SKILL_FILE].some((pattern) => pattern.test(path));
}

/** These files belong to another tool, so their faults are warnings and never stop a session. */
export async function importClaudeFiles(
  sources: WorkspaceSources,
  workspaceTools: readonly string[],
  diagnostics: Diagnostics,
): Promise<{ subagents: Subagent[]; skills: Skill[] }> {
  const subagents = new Map<string, Subagent>();
  const skills = new Map<string, Skill>();
  const knownTools = new Set([...BUILTIN_TOOL_NAMES, ...workspaceTools, "*"]);
  // A skill's folder wins over a command of its name, as it does in Claude Code.
  const files = Object.keys(sources)
    .filter((file) => isClaudeFile(file) && !/\/readme\.md$/i.test(file))
    .sort((a, b) => Number(SKILL_FILE.test(b)) - Number(SKILL_FILE.test(a)));
  for (const file of files) {
    await pauseIfDue();
    const reader = new ClaudeFile(file, new MarkdownFile(sources[file] ?? ""), knownTools, diagnostics);
    if (AGENT_FILE.test(file)) reader.addTo(subagents, reader.subagent());
    else reader.addTo(skills, reader.skill());
  }
  return { subagents: [...subagents.values()], skills: [...skills.values()] };
}

function toName(text: string): string {
  return text
    .trim()
    .replace(/[^\p{L}\p{N}_:-]+/gu, "-")
    .replace(/^[:-]+/, "")
    .slice(0, 64);
}

class ClaudeFile {
  constructor(
    private readonly file: string,
    private readonly markdown: MarkdownFile,
    private readonly knownTools: ReadonlySet<string>,
    private readonly diagnostics: Diagnostics,
  ) {}

  addTo<Entry extends Subagent | Skill>(entries: Map<string, Entry>, entry: Entry): void {
    const earlier = entries.get(entry.name);
    if (entry.name === "") this.warn("name", "Skipped: its name has no letter or digit.");
    else if (this.markdown.body === "")
      this.warn("name", "Skipped: it has no prompt below its front matter.");
    else if (earlier)
      this.warn("name", `Skipped: ${earlier.source.file} already has the name "${entry.name}".`);
    else entries.set(entry.name, entry);
  }

  subagent(): Subagent {
    const model = this.markdown.text("model");
    return {
      ...this.common(this.markdown.text("name") ?? AGENT_FILE.exec(this.file)?.[1] ?? ""),
      systemPrompt: this.markdown.body,
      tools: this.toolList("tools"),
      readOnly: this.markdown.text("permissionMode") === "plan",
      model: model === undefined || MODEL_FAMILIES.test(model) ? undefined : model,
    };
  }

  skill(): Skill {
    const [, folder, folderName] = SKILL_FILE.exec(this.file) ?? [];
    const commandName = COMMAND_FILE.exec(this.file)?.[1]?.replaceAll("/", ":");
    const common = this.common(commandName ?? this.markdown.text("name") ?? folderName ?? "");
    const body = this.markdown.body.replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => folder ?? ".");
    return {
      ...common,
      usage: `/${common.name} ${this.markdown.text("argument-hint") ?? ""}`.trim(),
      prompt: folder ? `${body}\n\nThe files that this skill names are in ${folder}/.` : body,
      tools: this.toolList("allowed-tools"),
      syntax: "claude",
    };
  }

  private common(name: string): Pick<Skill, "name" | "description" | "source" | "builtin"> {
    const firstLine = (this.markdown.body.split("\n", 1)[0] ?? "").replace(/^#+\s*/, "").slice(0, 200);
    const description = this.markdown.text("description") ?? firstLine;
    return { name: toName(name), description, source: { file: this.file, line: 1 }, builtin: false };
  }

  private toolList(key: string): ToolList {
    const allowed = this.tools(key);
    const denied = this.tools("disallowedTools")?.map((name) => `-${name}`) ?? [];
    return denied.length > 0 && allowed?.length !== 0 ? [...(allowed ?? ["*"]), ...denied] : allowed;
  }

  private tools(key: string): ToolList {
    const entries = this.markdown.list(key, /[,\s]/);
    if (!entries) return undefined;
    const names = new Set<string>();
    const missing: string[] = [];
    const widened = new Set<string>();
    for (const entry of entries) {
      const theirs = entry.split("(", 1)[0]?.trim() ?? "";
      const isOurs = this.knownTools.has(theirs) || /^mcp__[\w*-]{1,128}$/.test(theirs);
      const ours = isOurs ? theirs : OUR_TOOLS.get(theirs.toLowerCase());
      if (ours === undefined) missing.push(theirs);
      else names.add(ours);
      if (ours !== undefined && theirs !== entry && !entry.endsWith("(*)")) widened.add(theirs);
    }
    if (missing.length > 0) this.warn(key, `Left out, since no tool here matches: ${missing.join(", ")}.`);
    for (const tool of widened)
      this.warn(key, `The pattern in ${tool}(...) is ignored: it means all of ${tool}.`);
    return [...names];
  }

  private warn(key: string, message: string): void {
    this.diagnostics.warn({ file: this.file, line: this.markdown.lineOf(key) }, message);
  }
}
