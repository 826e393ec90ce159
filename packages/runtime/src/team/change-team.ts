import { type Database, type SessionAccess, type SessionTx, withSession } from "@rbs/store";
import { settle } from "./settle.ts";

/** Changes a session, and settles its team in the same transaction. */
export async function changeTeam<Result>(
  db: Database,
  sessionId: string,
  work: (tx: SessionTx) => Result | Promise<Result>,
  access: Omit<SessionAccess, "onlyAgents"> = {},
): Promise<Result> {
  const settled = async (tx: SessionTx): Promise<Result> => {
    const result = await work(tx);
    settle(tx);
    return result;
  };
  return (await withSession(db, sessionId, settled, access)).result;
}
