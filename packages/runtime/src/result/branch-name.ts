import { branchNameProblem } from "@rbs/git";
import type { Repository, SessionSummary } from "@rbs/protocol";

function slug(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, 40).join("").replace(/-$/, "") || "work";
}

/** The session's own name for a branch. A template that git would refuse gives way to the default. */
export function ownBranchName(session: SessionSummary, { settings }: Repository): string {
  const values: Record<string, string> = {
    id: session.id,
    slug: slug(session.title),
    user: slug(session.createdBy.name),
    date: session.createdAt.slice(0, 10),
  };
  const name = settings.branchTemplate.replace(
    /\{(id|slug|user|date)\}/g,
    (_, key: string) => values[key] ?? "",
  );
  return branchNameProblem(name) ? `rbs/${session.id}` : name;
}

export function resultBranchName(session: SessionSummary, repository: Repository): string {
  return session.result?.branch ?? session.options.targetBranch ?? ownBranchName(session, repository);
}
