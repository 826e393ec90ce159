import assert from "node:assert/strict";
import test from "node:test";
import { routes } from "./routes.mjs";

test("a greeting needs a name", () => {
  assert.equal(routes["POST /greetings"]({}).status, 400);
  assert.equal(routes["POST /greetings"]({ name: "world" }).body, "Hello, world");
});
