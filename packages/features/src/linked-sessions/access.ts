import {
  type PersonRole,
  Refusal,
  type Repository,
  roleAllows,
  type SessionOptions,
  type SessionSummary,
} from "@rbs/protocol";
import { defineState, type Runtime } from "@rbs/runtime";
import { type Database, eachEvent, getPerson, listRepositories, restrictionsFor, roleIn } from "@rbs/store";

/** Why a session starts no linked sessions, whatever its repository allows. Null if it may. */
export function whyNoLinks(options: SessionOptions, isShortLived: boolean): string | null {
  if (options.linkedTo) return "this is a linked session itself";
  if (options.untrustedCode) return "this session runs a fork's code";
  if (options.outsider) return "an outsider's text started this session";
  if (options.trial) return "this session is a trial, and nothing leaves it";
  return isShortLived ? "rbs agent runs one session only, and they need a server" : null;
}

/** Tests whether a person could start a session there. A program or a forge's user has no id, and no grants. */
async function mayWorkIn(db: Database, personId: string | null): Promise<(repositoryId: string) => boolean> {
  const restrictions = await restrictionsFor(db, personId);
  const role = personId === null ? "member" : await roleOf(db, personId);
  return (id) => role !== null && roleAllows(roleIn({ role, restrictions }, id) ?? "viewer", "member");
}

async function roleOf(db: Database, personId: string): Promise<PersonRole | null> {
  try {
    return (await getPerson(db, personId)).role;
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

/** The lead does what any of them asks, so nobody may borrow the rights of the person who started it. */
async function peopleOf(db: Database, { id, createdBy }: SessionSummary): Promise<(string | null)[]> {
  const ids = new Set([createdBy.id]);
  for await (const event of eachEvent(db, id, { types: ["message.sent", "approval.answered"] })) {
    if (event.copied) continue;
    if (event.type === "message.sent" && event.from.kind === "person") ids.add(event.from.person.id);
    if (event.type === "approval.answered" && event.by) ids.add(event.by.id);
  }
  return [...ids];
}

/** Those that an admin has allowed, and that everyone who has written to the session may use just now. */
async function usableRepositories(
  { db }: Runtime,
  session: SessionSummary,
  { settings }: Repository,
): Promise<Repository[]> {
  const tests = await Promise.all((await peopleOf(db, session)).map((id) => mayWorkIn(db, id)));
  const allowed = await listRepositories(db, settings.linkedSessionRepositories);
  return allowed.filter(({ id }) => tests.every((mayUse) => mayUse(id)));
}

export const linkedSessionsState = defineState("linked-sessions", (runtime) => ({
  whyNoLinks: (options: SessionOptions) => whyNoLinks(options, runtime.isShortLived),
  usableRepositories: (session: SessionSummary, repository: Repository) =>
    usableRepositories(runtime, session, repository),
}));
