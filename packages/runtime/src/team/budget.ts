import {
  type Budget,
  type Repository,
  type SessionView,
  type Team,
  teamSize,
  totalTokens,
} from "@rbs/protocol";
import { type DailySpend, type Database, dailySpend } from "@rbs/store";

type Limit = keyof Budget;

const LIMIT_TEXT: Record<Limit, (limit: number) => string> = {
  usd: (limit) => `$${limit}`,
  tokens: (limit) => `${limit} tokens`,
  steps: (limit) => `${limit} steps`,
  teammates: (limit) => `${limit} teammates and subagents`,
};

function reached(whose: string, budget: Budget, used: Partial<DailySpend>, limits: Limit[]): string | null {
  for (const name of limits) {
    const limit = budget[name];
    if (limit !== undefined && (used[name] ?? 0) >= limit)
      return `${whose} budget of ${LIMIT_TEXT[name](limit)} is used up. Raise it to go on.`;
  }
  return null;
}

async function dailyReached(
  db: Database,
  { id, settings }: Repository,
  limits: Limit[],
): Promise<string | null> {
  if (limits.every((name) => settings.dailyBudget[name] === undefined)) return null;
  return reached("The repository's daily", settings.dailyBudget, await dailySpend(db, id), limits);
}

/** Why no further request may be made, or null. Steps that are under way may pass a limit by their own cost. */
export async function spendingStop(
  db: Database,
  session: SessionView,
  repository: Repository,
): Promise<string | null> {
  const limits: Limit[] = ["usd", "tokens", "steps"];
  const { budget, spend } = session;
  const used = { usd: spend.usd, tokens: totalTokens(spend), steps: spend.steps };
  return reached("The session's", budget, used, limits) ?? dailyReached(db, repository, limits);
}

export function teamSizeStop(team: Team): string | null {
  return reached("The session's", team.session.budget, { teammates: teamSize(team) }, ["teammates"]);
}

export function dailyTeamSizeStop(db: Database, repository: Repository): Promise<string | null> {
  return dailyReached(db, repository, ["teammates"]);
}
