import type { ReactNode } from "react";
import { Code, Diff, Markdown } from "@/ui/index.ts";
import { parsePatch, replacementPatch } from "@/ui/patch.ts";

/** A model wrote the input, so it may be of any shape. */
export function textField(input: unknown, name: string): string | undefined {
  const value = (input as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === "string" ? value : undefined;
}

function ProposedChange({ path, before, after }: { path: string; before: string; after: string }): ReactNode {
  const patch = replacementPatch(before, after);
  const count = (wanted: string): number => parsePatch(patch).filter(({ kind }) => kind === wanted).length;
  return (
    <Diff
      boxed
      unnumbered
      files={[
        { path, patch, status: "M", binary: false, additions: count("added"), deletions: count("removed") },
      ]}
    />
  );
}

/** What a call asks for: a command, a diff or a text. No field is left out, since a person may approve it by this. */
export function ToolInput({ name, input }: { name: string; input: unknown }): ReactNode {
  if (input === undefined) return null;
  if (typeof input !== "object" || input === null)
    return <Code language="json" code={JSON.stringify(input)} />;
  const text = (field: string): string | undefined => textField(input, field);
  const show = (fields: string[], view: ReactNode): ReactNode => {
    const rest = Object.entries(input).filter(([field]) => !fields.includes(field));
    const json = JSON.stringify(Object.fromEntries(rest), null, view ? 0 : 2);
    return (
      <>
        {view}
        {rest.length > 0 && <Code language="json" code={json} />}
      </>
    );
  };
  const [path, command, content, before, after] = [
    "path",
    "command",
    "content",
    "old_string",
    "new_string",
  ].map(text);
  if (name === "run_terminal_command" && command !== undefined)
    return show(["command"], <Code language="sh" code={command} />);
  if (name === "write_file" && path !== undefined && content !== undefined)
    return show(["path", "content"], <ProposedChange path={path} before="" after={content} />);
  if (name === "str_replace" && path !== undefined && before !== undefined && after !== undefined)
    return show(
      ["path", "old_string", "new_string"],
      <ProposedChange path={path} before={before} after={after} />,
    );
  const prose = { Task: "prompt", spawn_teammate: "prompt", send_message: "message" }[name];
  if (typeof prose === "string" && text(prose))
    return show(
      [prose, ...(name === "Task" ? ["description", "agent_type"] : [])],
      <Markdown small text={text(prose) ?? ""} />,
    );
  return show([], null);
}
