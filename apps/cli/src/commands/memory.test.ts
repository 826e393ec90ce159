import { writeFiles } from "@rbs/git/testing";
import { expect, test } from "vitest";
import { User } from "../testing/user.ts";

test("the working tree's entries are listed, committed or not", async () => {
  const user = await User.withRepository();
  expect(await user.rbs(["memory", "list", "--json"])).toMatchObject({ code: 0, json: { entries: [] } });
  writeFiles(user.repo, {
    ".rbs/memory/src/api.py.md":
      "\uFEFF## [m-user0001] 2026-02-17 16:00\r\n> tags: style, api\r\n\r\nNo globals.\r\n",
  });
  expect((await user.rbs(["memory", "list", "--json"])).json.entries).toMatchObject([
    { id: "m-user0001", file: "src/api.py.md", tags: ["style", "api"], content: "No globals." },
  ]);
  expect((await user.rbs(["memory", "list"])).stdout).toMatch(
    /src\/api\.py\.md +\[m-user0001\].*\n {2}No globals\./,
  );
});
