import { type PersonRole, Refusal, type RepositoryAccess, RepositoryGrant } from "@rbs/protocol";
import type { Database } from "../database/index.ts";

/** Each restricted repository, with the role that one person is granted there, or null. */
export type Restrictions = ReadonlyMap<string, PersonRole | null>;

export async function restrictionsFor(db: Database, personId: string | null): Promise<Restrictions> {
  const { rows } = await db.pool.query(
    `SELECT r.repository_id, g.role FROM restricted_repositories r
     LEFT JOIN repository_grants g ON g.repository_id = r.repository_id AND g.person_id = $1`,
    [personId],
  );
  return new Map(rows.map((row) => [row.repository_id, row.role]));
}

export async function listRepositoryIds(db: Database): Promise<string[]> {
  return (await db.pool.query("SELECT id FROM repositories")).rows.map(({ id }) => id);
}

export async function getRepositoryAccess(db: Database, repositoryId: string): Promise<RepositoryAccess> {
  const row = await db.prisma.restrictedRepository.findUnique({
    where: { repositoryId },
    include: { grants: { orderBy: { personId: "asc" } } },
  });
  return { restricted: row !== null, grants: row?.grants.map((grant) => RepositoryGrant.parse(grant)) ?? [] };
}

export function setRepositoryAccess(
  db: Database,
  repositoryId: string,
  { restricted, grants }: RepositoryAccess,
): Promise<void> {
  const roles = new Map(grants.map(({ personId, role }) => [personId, role]));
  return db.transaction(async (sql) => {
    await sql.query("SELECT FROM repositories WHERE id = $1 FOR NO KEY UPDATE", [repositoryId]);
    await sql.query("DELETE FROM restricted_repositories WHERE repository_id = $1", [repositoryId]);
    if (!restricted) return;
    await sql.query("INSERT INTO restricted_repositories (repository_id) VALUES ($1)", [repositoryId]);
    const { rows } = await sql.query(
      `INSERT INTO repository_grants (repository_id, person_id, role)
       SELECT $1, g.id, g.role FROM unnest($2::text[], $3::text[]) g (id, role) JOIN people USING (id)
       RETURNING person_id`,
      [repositoryId, [...roles.keys()], [...roles.values()]],
    );
    for (const row of rows) roles.delete(row.person_id);
    const [unknown] = roles.keys();
    if (unknown !== undefined) throw new Refusal("invalid", `There is no person "${unknown}".`);
  });
}
