import { codeSearch } from "./code-search.ts";
import { listFiles } from "./list-files.ts";
import { readFiles } from "./read-files.ts";
import { runTerminalCommand } from "./run-terminal-command.ts";
import { strReplace } from "./str-replace.ts";
import type { SandboxContext, Tool } from "./types.ts";
import { waitForCommand } from "./wait-for-command.ts";
import { writeFile } from "./write-file.ts";

export const sandboxTools: Tool<SandboxContext>[] = [
  readFiles,
  writeFile,
  strReplace,
  codeSearch,
  listFiles,
  runTerminalCommand,
  waitForCommand,
];
