import { posix } from "node:path";
import {
  builtin,
  expectInt,
  expectString,
  expectStrings,
  fromJS,
  JSON_MODULE,
  StarlarkObject,
  Struct,
  toJS,
  type Value,
} from "@rbs/starlark";
import type { Json, ToolResult } from "../types.ts";
import { DIR_MODULE, FILE_MODULE, SHELL_MODULE, toolContextOf } from "./ctx-sandbox.ts";

/** What `ctx.output.success` and `ctx.output.error` give. */
export class Output extends StarlarkObject {
  readonly type = "output";

  constructor(readonly result: ToolResult) {
    super();
  }
}

export function resultWithData(ok: boolean, message: string, data: Json): ToolResult {
  return {
    ok,
    output: [message, data === null ? "" : JSON.stringify(data)].filter(Boolean).join("\n"),
    data,
  };
}

function pathFunction(name: string, apply: (path: string) => string): Value {
  return builtin(name, ["path"], ({ path }) => apply(expectString(path, `ctx.path.${name}: path`)));
}

const PATH_MODULE = new Struct(
  {
    join: builtin("join", ["*parts"], ({ parts }) =>
      posix.join(...expectStrings(parts, "ctx.path.join: parts")),
    ),
    dir: pathFunction("dir", posix.dirname),
    base: pathFunction("base", posix.basename),
    ext: pathFunction("ext", posix.extname),
    abs: builtin("abs", ["path"], ({ path }, call) =>
      posix.resolve(
        toolContextOf(call).sandbox.pathOf("/workspace"),
        expectString(path, "ctx.path.abs: path"),
      ),
    ),
  },
  "ctx.path",
);

const CTX_JSON_MODULE = new Struct(
  {
    parse: JSON_MODULE.attr("decode") ?? null,
    stringify: builtin("stringify", ["value", "indent?"], ({ value, indent = null }) => {
      const spacing =
        typeof indent === "string" ? indent : expectInt(indent ?? 0n, "ctx.json.stringify: indent");
      return fromJS(JSON.stringify(toJS(value), null, spacing));
    }),
  },
  "ctx.json",
);

const OUTPUT_MODULE = new Struct(
  {
    success: builtin("success", ["message?", "data?"], ({ message, data }) => {
      const text = expectString(message ?? "", "ctx.output.success: message");
      return new Output(resultWithData(true, text, toJS(data ?? null)));
    }),
    error: builtin("error", ["message", "data?"], ({ message, data }) => {
      const text = expectString(message, "ctx.output.error: message");
      return new Output({ ...resultWithData(false, text, toJS(data ?? null)), data: null });
    }),
  },
  "ctx.output",
);

/** All of `ctx` but `attr`. They find their sandbox in the call, so every run shares them. */
export const CONTEXT_MODULES = {
  file: FILE_MODULE,
  dir: DIR_MODULE,
  shell: SHELL_MODULE,
  path: PATH_MODULE,
  json: CTX_JSON_MODULE,
  output: OUTPUT_MODULE,
};
