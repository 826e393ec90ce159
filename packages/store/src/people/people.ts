import { type PersonRecord, PersonRole, Refusal } from "@rbs/protocol";
import type { Database, Queryable } from "../database/index.ts";
import type { User } from "../generated/prisma/client.ts";

function recordOf({ id, name, email, role, createdAt }: User): PersonRecord {
  return { id, name, email, role: PersonRole.parse(role), createdAt: createdAt.toISOString() };
}

export async function listPeople(db: Database): Promise<PersonRecord[]> {
  return (await db.prisma.user.findMany({ orderBy: [{ name: "asc" }, { email: "asc" }] })).map(recordOf);
}

export async function getPerson(db: Database, id: string): Promise<PersonRecord> {
  const row = await db.prisma.user.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", `There is no person "${id}".`);
  return recordOf(row);
}

export async function hasAdmin(sql: Queryable): Promise<boolean> {
  return (await sql.query("SELECT FROM people WHERE role = 'admin' LIMIT 1")).rows.length > 0;
}

/** Changes to who is an admin take turns, so that two cannot each leave the other as the last. */
export function withPeopleLocked<Result>(
  db: Database,
  work: (sql: Queryable) => Promise<Result>,
): Promise<Result> {
  return db.transaction(async (sql) => {
    await sql.query("SELECT pg_advisory_xact_lock(hashtext('rbs people'))");
    return work(sql);
  });
}

function keepingAnAdmin(db: Database, change: (sql: Queryable) => Promise<unknown>): Promise<void> {
  return withPeopleLocked(db, async (sql) => {
    const hadAdmin = await hasAdmin(sql);
    await change(sql);
    if (hadAdmin && !(await hasAdmin(sql)))
      throw new Refusal("conflict", "That would leave no admin. Make someone else an admin first.");
  });
}

/** A former admin's unused links end too: they could bring the role back. */
export function changeRole(db: Database, id: string, role: PersonRole): Promise<void> {
  return keepingAnAdmin(db, async (sql) => {
    await sql.query("UPDATE people SET role = $2, updated_at = now() WHERE id = $1", [id, role]);
    if (role !== "admin") await sql.query("DELETE FROM invitations WHERE inviter_id = $1", [id]);
  });
}

/** Their logins, tokens, grants and unused links go with them. */
export function removePerson(db: Database, id: string): Promise<void> {
  return keepingAnAdmin(db, (sql) => sql.query("DELETE FROM people WHERE id = $1", [id]));
}
