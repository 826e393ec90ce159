import type { Locator, Page } from "@playwright/test";

/** By the name alone: a row also says whom its agent waits for, and what it is doing. */
export function agentRow(page: Page, name: string): Locator {
  return page.getByRole("treeitem").filter({ has: page.getByText(name, { exact: true }) });
}
