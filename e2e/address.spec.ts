import { expect, test } from "./support/index.ts";

test("filters that change faster than a slow page can follow all stay in the address", async ({ page }) => {
  await page.goto("/search");
  await expect(page.getByLabel("From")).toBeVisible();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 6 });

  const losses = await page.evaluate(async () => {
    const [from, to] = document.querySelectorAll("search input[type=date]");
    const setValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;
    const wanted = {};
    const lost = [];
    for (let turn = 0; turn < 50; turn++) {
      const [name, input] = turn % 2 ? ["from", from] : ["to", to];
      wanted[name] = `${2000 + turn}-01-01`;
      setValue.call(input, wanted[name]);
      input.dispatchEvent(new Event("input", { bubbles: true }));
      const address = new URLSearchParams(location.search);
      if (Object.entries(wanted).some(([key, value]) => address.get(key) !== value)) lost.push(turn);
      await new Promise((resolve) => setTimeout(resolve, turn % 23));
    }
    return lost;
  });
  expect(losses).toEqual([]);
  await expect(page.getByLabel("From")).toHaveValue("2049-01-01");
  await expect(page.getByLabel("To", { exact: true })).toHaveValue("2048-01-01");
});
