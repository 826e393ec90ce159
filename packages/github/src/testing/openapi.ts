import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv, type ValidateFunction } from "ajv";
import formats from "ajv-formats";

interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  required?: boolean;
  schema: object;
}

interface Operation {
  operationId: string;
  parameters?: Parameter[];
  requestBody?: { required?: boolean; content: Record<string, { schema: { properties?: object } }> };
}

interface Description {
  paths: Record<string, Record<string, Operation>>;
  components: { parameters: Record<string, Parameter>; schemas: object };
}

export interface CheckedRequest {
  operationId: string;
  /** From the path and the query. */
  params: Record<string, string>;
  problems: string[];
}

let description: Description | undefined;
const validators = new Map<string, ValidateFunction>();
const [strictTypes, textTypes] = [false, true].map((coerceTypes) =>
  formats.default(new Ajv({ strict: false, coerceTypes, logger: false })),
);

function load(): Description {
  const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
  description ??= JSON.parse(readFileSync(file, "utf8")) as Description;
  return description;
}

function problemsOf(key: string, ajv: Ajv | undefined, schema: object, value: unknown): string[] {
  const validate =
    validators.get(key) ?? ajv?.compile({ ...schema, components: { schemas: load().components.schemas } });
  if (!validate) return [];
  validators.set(key, validate);
  return validate(value)
    ? []
    : (validate.errors ?? []).map(
        (error) => `${key}${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
      );
}

/** Judges a request by GitHub's published description. GitHub would ignore a misspelt field; here it is a problem. */
export function checkRequest(
  method: string,
  path: string,
  query: URLSearchParams,
  body: unknown,
): CheckedRequest {
  const { paths, components } = load();
  const given = path.split("/");
  const fits = (template: string): boolean => {
    const parts = template.split("/");
    return (
      parts.length === given.length &&
      parts.every((part, index) => part.startsWith("{") || part === given[index])
    );
  };
  // "{" sorts after every letter, so a fixed segment wins over a parameter.
  const [template = ""] = Object.keys(paths)
    .filter((each) => paths[each]?.[method.toLowerCase()] && fits(each))
    .sort();
  const operation = paths[template]?.[method.toLowerCase()];
  if (!operation) return { operationId: "", params: {}, problems: [`GitHub has no route ${method} ${path}`] };

  const { operationId, requestBody } = operation;
  const params = Object.fromEntries(query);
  template.split("/").forEach((part, index) => {
    if (part.startsWith("{")) params[part.slice(1, -1)] = decodeURIComponent(given[index] ?? "");
  });
  const declared = (operation.parameters ?? []).map(
    (each) => components.parameters[each.$ref?.split("/").at(-1) ?? ""] ?? each,
  );
  // Once text is coerced, "7" would fit both halves of "an id or a name".
  const properties = Object.fromEntries(
    declared.map(({ name, schema }) => [name, "oneOf" in schema ? { anyOf: schema.oneOf } : schema]),
  );
  const required = declared.filter((each) => each.required).map(({ name }) => name);
  const paramsSchema = { type: "object", properties, required, additionalProperties: false };
  const problems = problemsOf(`${operationId} parameters`, textTypes, paramsSchema, { ...params });

  const schema = requestBody?.content["application/json"]?.schema;
  if (schema && (body !== undefined || requestBody?.required)) {
    const { discriminator: _, ...closed } = {
      discriminator: null,
      ...schema,
      additionalProperties: !schema.properties,
    };
    problems.push(...problemsOf(`${operationId} body`, strictTypes, closed, body));
  } else if (body !== undefined) problems.push(`${operationId} takes no body`);
  return { operationId, params, problems };
}
