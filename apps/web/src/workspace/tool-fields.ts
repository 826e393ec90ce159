import { messageOf } from "@rbs/protocol";

export interface InputSchema {
  properties?: Record<string, unknown>;
  required?: string[];
}

export interface ToolField {
  name: string;
  kind: "text" | "number" | "boolean" | "lines" | "json";
  required: boolean;
  description?: string;
  choices?: string[];
  /** The default, as it would be typed. */
  placeholder?: string;
}

interface Property {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  items?: { type?: string };
}

function kindOf({ type, items }: Property): ToolField["kind"] {
  if (type === "string") return "text";
  if (type === "integer" || type === "number") return "number";
  if (type === "boolean") return "boolean";
  return type === "array" && items?.type === "string" ? "lines" : "json";
}

export function toolFields({ properties = {}, required = [] }: InputSchema): ToolField[] {
  return Object.entries(properties as Record<string, Property>).map(([name, property]) => {
    const kind = kindOf(property);
    const fallback = property.default;
    const typed =
      kind === "lines" && Array.isArray(fallback) ? fallback.join("\n") : JSON.stringify(fallback);
    return {
      name,
      kind,
      required: required.includes(name),
      description: property.description,
      choices: kind === "boolean" ? ["true", "false"] : property.enum?.map(String),
      placeholder: typeof fallback === "string" ? fallback : typed,
    };
  });
}

function readValue({ name, kind }: ToolField, text: string): unknown {
  if (kind === "text") return text;
  if (kind === "number") return Number(text);
  if (kind === "boolean") return text === "true";
  if (kind === "lines") return text.split(/\r?\n/).filter((line) => line !== "");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${messageOf(error)}`);
  }
}

/** An empty field is left out, so that its default holds. */
export function readToolInput(
  fields: ToolField[],
  values: Record<string, string | undefined>,
): Record<string, unknown> {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const text = values[`input.${field.name}`];
      return text ? [[field.name, readValue(field, text)]] : [];
    }),
  );
}
