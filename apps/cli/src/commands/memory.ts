import { MEMORY_DIRECTORY, readMemoryDirectory } from "@rbs/memory";
import type { JsonFlag, RepoFlag } from "../flags.ts";
import { workspaceRoot } from "../local-git.ts";
import { indented, print, printJson, tell } from "../terminal/output.ts";

export async function listMemory({ repo, json }: RepoFlag & JsonFlag): Promise<boolean> {
  const { entries, problems } = await readMemoryDirectory(await workspaceRoot(repo));
  if (json) {
    printJson({ entries, problems });
    return true;
  }
  for (const { file, id, date, tags, content } of entries) {
    const heading = [file, `[${id}]`, date, tags.join(", ")].filter(Boolean).join("  ");
    print(`${heading}\n${indented(content)}\n`);
  }
  if (entries.length === 0)
    tell(`There are no entries in ${MEMORY_DIRECTORY}. Agents add them with memory_save.`);
  for (const { message } of problems) tell(`warning: ${message}`);
  return true;
}
