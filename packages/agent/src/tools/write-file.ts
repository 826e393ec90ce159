import { z } from "zod";
import { defineTool, ToolError } from "./define-tool.ts";
import { inspectFile, requireRegularFile, saveFile } from "./sandbox-file.ts";
import { shellText } from "./shell.ts";
import { encodingOf } from "./text-encoding.ts";
import type { SandboxContext } from "./types.ts";

function usesCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text);
}

export const writeFile = defineTool({
  name: "write_file",
  description:
    "Create a file, with any missing folders, or replace all of one. A replaced file keeps its line ends, BOM and mode. For a change to part of a file, use str_replace.",
  effect: "edit",
  input: z.object({ path: shellText, content: z.string() }),
  async run({ path, content }, context: SandboxContext) {
    if (path.endsWith("/")) throw new ToolError(`Not written: ${path} names a folder. Add the file's name.`);
    const file = await inspectFile(path, context);
    if (file.kind !== "missing") requireRegularFile(file);

    const encoding = encodingOf(file.head, file.complete);
    const keepsCrlf = usesCrlf(encoding.unpack(file.head));
    const body = encoding.bom.length > 0 ? content.replace(/^\uFEFF/, "") : content;
    const bytes = encoding.pack(encoding.units(keepsCrlf ? body.replace(/\r?\n/g, "\r\n") : body));
    await saveFile(file, bytes, context);
    return {
      output: `${file.kind === "missing" ? "Created" : "Replaced"} ${path} (${bytes.length} bytes${keepsCrlf ? ", CRLF line ends kept" : ""}).`,
      changedPaths: file.repositoryPaths,
    };
  },
});
