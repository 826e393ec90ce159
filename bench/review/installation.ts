import { type Database, saveRepository } from "@rbs/store";
import { createTestDatabase } from "@rbs/store/testing";
import { type Admin, createAdmin } from "../../e2e/support/admin.ts";
import { startProduct } from "../../e2e/support/product.ts";
import { History } from "./history.ts";

export const REPOSITORY = "bench";

export interface Installation {
  url: string;
  db: Database;
  admin: Admin;
  history: History;
  close(): Promise<void>;
}

export async function addRepository(db: Database, id: string): Promise<void> {
  await saveRepository(db, { id, name: id, url: `/nowhere/${id}`, github: null, defaultBranch: "main" });
}

/** The built `rbs serve` on a database of its own, which `fill` may write to first. */
export async function startInstallation(
  fill?: (history: History, db: Database) => Promise<void>,
): Promise<Installation> {
  const test = await createTestDatabase();
  const db = test.database;
  await addRepository(db, REPOSITORY);
  const history = new History(db);
  await fill?.(history, db);
  const product = await startProduct({ DATABASE_URL: test.url });
  const close = async (): Promise<void> => {
    await product.close();
    await test.close();
  };
  return { url: product.url, db, admin: await createAdmin(product), history, close };
}
