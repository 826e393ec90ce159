import { CONTEXT_LIMITS, failingPartOf, type Section, type ThreadComment } from "../text/context.ts";
import { type CheckHappening, isRed, type Pull } from "../webhooks/happening.ts";
import { PullShape, pullFrom } from "../webhooks/shapes.ts";
import { optional, unlessRefused } from "./faults.ts";
import { allPages, type RepositoryApi } from "./octokit.ts";

const MAX_FAILED_JOBS = 3;
const LOG_TAIL_LENGTH = 20 * CONTEXT_LIMITS.log;

/** Only a clear yes counts. A fault that may pass throws, so that the question is asked again. */
export async function canWrite({ octokit, at }: RepositoryApi, username: string): Promise<boolean> {
  const answer = await unlessRefused(
    octokit.rest.repos.getCollaboratorPermissionLevel({ ...at, username }),
    404,
  );
  return ["admin", "maintain", "write"].includes(answer?.data?.permission ?? "");
}

export async function readPull({ octokit, at }: RepositoryApi, number: number): Promise<Pull | null> {
  const answer = await unlessRefused(octokit.rest.pulls.get({ ...at, pull_number: number }));
  const pull = PullShape.safeParse({ number, ...answer?.data }).data;
  return pull ? pullFrom(pull, `${at.owner}/${at.repo}`) : null;
}

export async function readPullFiles(
  { octokit, at }: RepositoryApi,
  number: number,
): Promise<{ path: string; patch: string }[]> {
  const pages = octokit.paginate.iterator(octokit.rest.pulls.listFiles, {
    ...at,
    pull_number: number,
    per_page: 100,
  });
  return (await allPages(pages)).map(({ filename, patch }) => ({ path: filename, patch: patch ?? "" }));
}

interface ListedComment {
  id: number | bigint;
  user: { login: string } | null;
  body?: string;
  created_at: string;
  updated_at: string;
}

function commentOf({ id, user, body, created_at, updated_at }: ListedComment): ThreadComment {
  return {
    id: Number(id),
    author: user?.login ?? "ghost",
    text: body ?? "",
    createdAt: created_at,
    updatedAt: updated_at,
  };
}

export async function readComments(
  { octokit, at }: RepositoryApi,
  number: number,
  since?: Date,
): Promise<ThreadComment[]> {
  const query = { ...at, issue_number: number, per_page: 100, since: since?.toISOString() };
  return (await allPages(octokit.paginate.iterator(octokit.rest.issues.listComments, query))).map(commentOf);
}

/** A pull request's line comments: all of them, or one review's. */
export async function readLineComments(
  { octokit, at }: RepositoryApi,
  number: number,
  reviewId?: number,
): Promise<ThreadComment[]> {
  const query = { ...at, pull_number: number, per_page: 100 };
  const { pulls } = octokit.rest;
  const comments =
    reviewId === undefined
      ? await allPages(octokit.paginate.iterator(pulls.listReviewComments, query))
      : await allPages(
          octokit.paginate.iterator(pulls.listCommentsForReview, { ...query, review_id: reviewId }),
        );
  return comments.map((comment) => ({
    ...commentOf(comment),
    line: {
      path: comment.path,
      line: comment.line ?? comment.original_line ?? null,
      hunk: comment.diff_hunk ?? "",
    },
  }));
}

/** The failed jobs' logs of a workflow run; for another check, what it reported. */
export async function readFailure(api: RepositoryApi, check: CheckHappening): Promise<Section[]> {
  const label = `check ${check.name}`;
  const summary = [`${check.name}: ${check.conclusion ?? check.action}`, check.url, check.summary]
    .filter(Boolean)
    .join("\n");
  const sections = [{ label, text: summary.slice(0, CONTEXT_LIMITS.log) }];
  if (check.source !== "workflow_run" || !isRed(check.conclusion)) return sections;
  const { octokit, at } = api;
  const pages = octokit.paginate.iterator(octokit.rest.actions.listJobsForWorkflowRun, {
    ...at,
    run_id: check.id,
    per_page: 100,
  });
  const jobs = (await optional(allPages(pages))) ?? [];
  for (const { id, name } of jobs.filter(({ conclusion }) => isRed(conclusion)).slice(0, MAX_FAILED_JOBS)) {
    const log = await optional(readLogTail(api, Number(id)));
    sections.push({
      label: `log of the failed job ${name}`,
      text: log === null ? "The log is not available." : failingPartOf(log),
    });
  }
  return sections;
}

async function readLogTail({ octokit, at }: RepositoryApi, jobId: number): Promise<string> {
  const request = { parseSuccessResponseBody: false };
  const { data } = await octokit.rest.actions.downloadJobLogsForWorkflowRun({
    ...at,
    job_id: jobId,
    request,
  });
  const decoder = new TextDecoder();
  let tail = "";
  for await (const chunk of data as AsyncIterable<Uint8Array>)
    tail = (tail + decoder.decode(chunk, { stream: true })).slice(-LOG_TAIL_LENGTH);
  return tail;
}

/** Whether the same check's latest verdict on a branch is red. */
export async function isRedOn(
  { octokit, at }: RepositoryApi,
  check: CheckHappening,
  branch: string,
): Promise<boolean> {
  const { actions, checks, repos } = octokit.rest;
  if (check.source === "status") {
    const { data } = await repos.getCombinedStatusForRef({ ...at, ref: branch, per_page: 100 });
    return isRed(data.statuses.find(({ context }) => context === check.name)?.state);
  }
  if (check.source === "check_run") {
    const { data } = await checks.listForRef({
      ...at,
      ref: branch,
      check_name: check.name,
      status: "completed",
    });
    return isRed(data.check_runs[0]?.conclusion);
  }
  if (check.workflowId === null) return false;
  const query = { ...at, workflow_id: check.workflowId, branch, status: "completed" as const, per_page: 20 };
  const { data } = await actions.listWorkflowRuns(query);
  // A fork's pull request may come from a branch of the same name.
  const verdicts = data.workflow_runs.filter(
    ({ event, conclusion }) =>
      !event?.startsWith("pull_request") && (conclusion === "success" || isRed(conclusion)),
  );
  return isRed(verdicts[0]?.conclusion);
}
