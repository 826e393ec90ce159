import { expect, test } from "vitest";
import { cleanAddress } from "./address.ts";

test.each([
  [" https://example.com/a/b.git\r\n", "https://example.com/a/b.git"],
  ["HTTPS://example.com/a", "https://example.com/a"],
  ["https://team@example.com/a", "https://team@example.com/a"],
  ["git@example.com:a/b.git", "git@example.com:a/b.git"],
  ["ssh://git@example.com:2222/a", "ssh://git@example.com:2222/a"],
  ["/srv/my repo/", "/srv/my repo"],
  ["file:///srv/my%20repo", "/srv/my repo"],
])("the address %j is read as %j", (typed, clean) => {
  expect(cleanAddress(typed)).toBe(clean);
});

test.each([
  "",
  "--upload-pack=x",
  "-host:path",
  "ext::sh -c true",
  "fd::3",
  "ssh://-oProxyCommand=x/a",
  "ftp://example.com/a",
  "relative/path",
  "https://example.com/a\nb",
  "https://me:hunter2@example.com/a",
  "https://ghp_hunter2@example.com/a",
])("the address %j is refused, and not repeated", (typed) => {
  expect(() => cleanAddress(typed)).toThrow(/^The repository's address (?!.*hunter2)/);
});
