import { unknownNameMessage } from "./spelling.ts";
import type { Skill, Workspace } from "./types.ts";

export interface SkillCall {
  name: string;
  args: string;
}

export type SkillExpansion =
  | { kind: "text" }
  | { kind: "skill"; skill: Skill; args: string; prompt: string }
  | { kind: "unknown"; name: string; message: string };

/** Null for ordinary text, which includes a path such as `/usr/bin/env` or `/package.json`. */
export function parseSkillCall(text: string): SkillCall | null {
  const call = /^\/([\p{L}\p{N}_][\p{L}\p{N}_:-]*)(?:\s([\s\S]*))?$/u.exec(text.trim());
  if (!call?.[1]) return null;
  return { name: call[1], args: (call[2] ?? "").replaceAll("\r\n", "\n").trim() };
}

export function expandSkill({ skills }: Pick<Workspace, "skills">, text: string): SkillExpansion {
  const call = parseSkillCall(text);
  if (!call) return { kind: "text" };
  const skill = findSkill(skills, call.name);
  if (skill) return { kind: "skill", skill, args: call.args, prompt: fillSkill(skill, call.args) };
  const known = skills.map(({ name }) => `/${name}`);
  return { kind: "unknown", name: call.name, message: unknownNameMessage("skill", `/${call.name}`, known) };
}

/** Also in another case, and `/test` for `/frontend:test`, where only one skill fits. */
export function findSkill(skills: readonly Skill[], name: string): Skill | undefined {
  const wanted = name.toLowerCase();
  const fitting = skills.filter((skill) => `:${skill.name.toLowerCase()}`.endsWith(`:${wanted}`));
  return skills.find((skill) => skill.name === name) ?? (fitting.length === 1 ? fitting[0] : undefined);
}

/** One pass, so that nothing in `args` is itself filled. Arguments that have no placeholder go at the end. */
export function fillSkill({ prompt, syntax }: Skill, args: string): string {
  const placeholder = syntax === "rbs" ? /\{args\}/g : /\$ARGUMENTS(?:\[(\d+)\])?|\$(\d)(?!\d|[.,]\d)/g;
  if (prompt.search(placeholder) === -1) return args === "" ? prompt : `${prompt}\n\nArguments: ${args}`;
  if (syntax === "rbs") return prompt.replace(placeholder, () => args);
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map((word) => word[1] ?? word[2] ?? word[0]);
  // Files written for Claude Code count from $1 or from $0, depending on their age.
  const first = /\$0(?!\d|[.,]\d)/.test(prompt) ? 0 : 1;
  return prompt.replace(placeholder, (_whole, index?: string, position?: string) => {
    if (index !== undefined) return words[Number(index)] ?? "";
    return position === undefined ? args : (words[Number(position) - first] ?? "");
  });
}
