import type { EventOf } from "@rbs/protocol";
import { type ReactNode, useMemo } from "react";
import { useSession } from "@/session/session-context.tsx";
import { Diff, InlineCode, Link, plural, TEXT_LINK } from "@/ui/index.ts";
import { splitPatch } from "@/ui/patch.ts";

export function StepDiff({ checkpoint }: { checkpoint: EventOf<"checkpoint"> }): ReactNode {
  const files = useMemo(() => {
    const patches = splitPatch(checkpoint.patch);
    return checkpoint.files.map((file) => ({ ...file, patch: patches.get(file.path) ?? null }));
  }, [checkpoint]);
  return <Diff boxed files={files} />;
}

export function memoryWords({ entries, rules }: EventOf<"memory.given">): string {
  const parts = [
    entries.length > 0 && plural(entries.length, "memory entry", "memory entries"),
    rules.length > 0 && plural(rules.length, "rule"),
  ];
  return parts.filter(Boolean).join(" and ") || "no memory";
}

export function MemoryGiven({ given }: { given: EventOf<"memory.given"> }): ReactNode {
  const { repositoryId } = useSession();
  return (
    <ul className="wrap-anywhere space-y-1 text-muted">
      {given.entries.map(({ id, file }) => (
        <li key={`${file} ${id}`}>
          Memory{" "}
          <Link
            href={`/repositories/${repositoryId}/memory?entry=${encodeURIComponent(id)}`}
            className={TEXT_LINK}
          >
            {id}
          </Link>{" "}
          from <InlineCode>{file}</InlineCode>
        </li>
      ))}
      {given.rules.map((rule) => (
        <li key={rule}>
          Rule <InlineCode>{rule}</InlineCode>
        </li>
      ))}
      {given.leftOut > 0 && <li>{plural(given.leftOut, "entry", "entries")} did not fit.</li>}
    </ul>
  );
}
