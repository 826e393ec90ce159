import { test as base, expect } from "@playwright/test";
import { type Admin, createAdmin } from "./admin.ts";
import { watchProblems } from "./problems.ts";
import { type Product, startProduct } from "./product.ts";

export { expect } from "@playwright/test";
export { call, say, think } from "@rbs/agent/testing";
export * from "./admin.ts";
export * from "./agent-tree.ts";
export * from "./looks.ts";
export * from "./problems.ts";
export * from "./product.ts";
export * from "./remote.ts";
export * from "./repository.ts";
export * from "./scripts.ts";

/** Fails on anything left in `problems` at its end. It starts no server. */
export const bareTest = base.extend<{ problems: string[] }>({
  problems: [
    async ({ context }, use) => {
      const problems = watchProblems(context);
      await use(problems);
      expect(problems).toEqual([]);
    },
    { auto: true },
  ],
});

/** Its page is logged in as the admin of a server that all such tests share. */
export const test = bareTest.extend<object, { product: Product; admin: Admin }>({
  product: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const product = await startProduct();
      await use(product);
      await product.close();
    },
    { scope: "worker", timeout: 150_000 },
  ],
  admin: [async ({ product }, use) => use(await createAdmin(product)), { scope: "worker" }],
  baseURL: ({ product }, use) => use(product.url),
  storageState: async ({ admin }, use) => use(await admin.http.storageState()),
});
