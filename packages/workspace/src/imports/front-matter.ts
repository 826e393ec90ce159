import { parse } from "yaml";

interface Field {
  /** As written, for values that only look like YAML. */
  raw: string;
  value?: unknown;
  line: number;
}

const MAX_YAML_FIELD_LENGTH = 16_384;

/**
 * Markdown with optional front matter. The tools that own these files accept fields that are not YAML
 * (`globs: *.ts`, a colon in a description), so each field is parsed alone and falls back to its text.
 */
export class MarkdownFile {
  readonly body: string;
  private readonly fields = new Map<string, Field>();

  constructor(text: string) {
    const lines = text.split("\n");
    const start = lines.findIndex((line) => line.trim() !== "");
    const end =
      lines[start]?.trim() === "---"
        ? lines.findIndex((line, at) => at > start && line.trimEnd() === "---")
        : -1;
    let field: Field | undefined;
    for (let index = start + 1; index < end; index++) {
      const line = lines[index] ?? "";
      const key = /^([A-Za-z][\w-]*)[ \t]*:/.exec(line);
      if (key?.[1]) {
        field = { raw: line.slice(key[0].length), line: index + 1 };
        this.fields.set(plainKey(key[1]), field);
      } else if (field) field.raw += `\n${line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length))}`;
    }
    this.body = lines
      .slice(this.fields.size > 0 || end === start + 1 ? end + 1 : 0)
      .join("\n")
      .trim();
  }

  lineOf(key: string): number {
    return this.fields.get(plainKey(key))?.line ?? 1;
  }

  /** Undefined when the field is absent or empty. */
  text(key: string): string | undefined {
    const field = this.field(key);
    return (typeof field?.value === "string" ? field.value : field?.raw)?.trim() || undefined;
  }

  /** A YAML list, or text cut at each `separator` outside brackets. Undefined when absent or empty. */
  list(key: string, separator: RegExp = /[,\n]/): string[] | undefined {
    const value = this.field(key)?.value;
    if (Array.isArray(value))
      return value.filter((item) => typeof item === "string").map((item) => item.trim());
    const text = this.text(key)
      ?.replace(/^\[(.*)\]$/s, "$1")
      .replace(/^[ \t]*- +/gm, "");
    if (text === undefined) return undefined;
    return splitOutsideBrackets(text, separator)
      .map((item) => item.trim().replace(/^(["'])(.*)\1$/, "$2"))
      .filter(Boolean);
  }

  private field(key: string): Field | undefined {
    const field = this.fields.get(plainKey(key));
    if (field) field.value ??= parseValue(field.raw);
    return field;
  }
}

function plainKey(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}

function parseValue(raw: string): unknown {
  if (raw.length > MAX_YAML_FIELD_LENGTH) return raw;
  try {
    return parse(`value: ${raw}`, { schema: "failsafe", logLevel: "error" }).value;
  } catch {
    return raw;
  }
}

function splitOutsideBrackets(text: string, separator: RegExp): string[] {
  const items = [""];
  let depth = 0;
  for (const character of text) {
    if ("({".includes(character)) depth++;
    if (")}".includes(character)) depth--;
    if (depth <= 0 && separator.test(character)) items.push("");
    else items[items.length - 1] += character;
  }
  return items;
}
