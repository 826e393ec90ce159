import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { canonicalHost, isListed, isPublicAddress, judge, parseHostPattern } from "./allowlist.ts";

// Nothing here opens a connection or asks a name server.

test.each([
  ...[
    "0.0.0.0",
    "10.1.2.3",
    "100.64.0.1",
    "127.0.0.1",
    "127.255.0.9",
    "169.254.0.1",
    "172.16.0.1",
    "172.31.255.255",
  ],
  ...[
    "192.168.0.1",
    "192.0.0.1",
    "198.18.0.1",
    "224.0.0.1",
    "255.255.255.255",
    "::",
    "::1",
    "fe80::1",
    "fc00::1",
  ],
  ...[
    "fd12::1",
    "fec0::1",
    "ff02::1",
    "::ffff:10.0.0.1",
    "::ffff:7f00:1",
    "::a00:1",
    "64:ff9b::a00:1",
    "2002:a00:1::",
    "a.example",
    "",
  ],
])("%j is not a public address", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each(["11.0.0.1", "172.32.0.1", "100.128.0.1", "2600::1", "::ffff:11.0.0.1"])(
  "%s is a public address",
  (address) => {
    expect(isPublicAddress(address)).toBe(true);
  },
);

test("an address is judged alike in every spelling", () => {
  const property = fc.property(fc.ipV4(), (address) => {
    const number = address.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
    for (const spelling of [String(number), `0x${number.toString(16)}`, `${address}.`, `[::ffff:${address}]`])
      expect(isPublicAddress(canonicalHost(spelling))).toBe(isPublicAddress(address));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["a.example", "a.example", 443, true],
  [" HTTPS://A.Example./ ", "a.example", 80, true],
  ["a.example", "b.a.example", 443, false],
  ["*.a.example", "c.b.a.example", 443, true],
  ["*.a.example", "a.example", 443, false],
  ["*.a.example", "nota.example", 443, false],
  ["a.example:8443", "a.example", 8443, true],
  ["a.example:8443", "a.example", 443, false],
  ["bücher.example", "xn--bcher-kva.example", 443, true],
  ["[fd00::1]:80", "fd00::1", 80, true],
  ["*", "a.example", 22, true],
])("the pattern %j, for %s:%i, gives %s", (pattern, host, port, listed) => {
  expect(isListed([pattern], host, port)).toBe(listed);
});

test.each([
  "",
  "a b",
  "a.example/path",
  "*example",
  "a.*.example",
  "user@a.example",
  "a.example:0",
  "a.example:http",
])("the pattern %j is refused", (pattern) => {
  expect(() => parseHostPattern(pattern)).toThrow(/cannot be in an allowlist/);
});

test("a listed host is looked up once, and an unlisted one never", async () => {
  const resolve = vi.fn(async () => ["11.0.0.1"]);
  expect(await judge({ hosts: ["a.example"] }, "b.example", 443, resolve)).toHaveProperty("refusal");
  expect(await judge({ hosts: ["a.example"] }, "a.example", 443, resolve)).toEqual({
    addresses: ["11.0.0.1"],
  });
  expect(resolve.mock.calls).toEqual([["a.example"]]);
});

test("one private address among public ones refuses a host, unless it is a private host", async () => {
  const resolve = async () => ["11.0.0.1", "10.0.0.1"];
  expect((await judge({ hosts: ["*"] }, "a.example", 443, resolve)).refusal).toMatch(/private address/);
  expect(await judge({ hosts: [], privateHosts: ["a.example"] }, "a.example", 443, resolve)).toHaveProperty(
    "addresses",
  );
});
