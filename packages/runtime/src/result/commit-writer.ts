import type { Packed, SessionRepository, Trailer } from "@rbs/git";
import { firstLine, type Repository, type SessionDetail } from "@rbs/protocol";
import type { Runtime } from "../runtime.ts";
import { MEMORY_PATHS } from "./diff.ts";
import { signingFor } from "./signing.ts";

export interface ResultContext {
  runtime: Runtime;
  session: SessionDetail;
  repository: Repository;
  git: SessionRepository;
}

export interface CommitPlan {
  checkpoint: string;
  parents: string[];
  /** The real commit whose memory files it keeps. */
  base: string;
  subject: string;
  body: string;
  /** Null for the person's own uncommitted changes. */
  agentId: string | null;
  at: string;
}

const SUBJECT_LENGTH = 72;
const BODY_LENGTH = 4000;

export function subjectOf(text: string): string {
  return firstLine(text.replace(/^[\s#*]+/, ""), SUBJECT_LENGTH) || "Change files";
}

/** A commit for people, on the real history. Null when it would change nothing. */
export function writeCommit(
  { runtime, session, repository, git }: ResultContext,
  plan: CommitPlan,
): Promise<Packed | null> {
  const { checkpoint, parents, base, agentId } = plan;
  const { name, email } = session.createdBy;
  const trailers: Trailer[] = [["Rbs-Session", session.id]];
  if (agentId) trailers.push(["Rbs-Agent", agentId]);
  const body = plan.body.trim().slice(0, BODY_LENGTH);
  return git.resultCommit({
    checkpoint,
    parents,
    keepFromBase: { base, paths: MEMORY_PATHS },
    message: body && body !== plan.subject ? `${plan.subject}\n\n${body}` : plan.subject,
    trailers,
    coAuthors: email ? [{ name, email }] : [],
    date: new Date(plan.at),
    signing: signingFor(runtime, repository),
  });
}
