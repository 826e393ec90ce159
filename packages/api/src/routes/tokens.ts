import { ApiToken, CreateToken, NewToken, Refusal, roleAllows } from "@rbs/protocol";
import { issueToken, listTokens, revokeToken } from "@rbs/store";
import { z } from "zod";
import { announceAccessChange } from "../access/authorize.ts";
import type { Caller } from "../access/caller.ts";
import { defineRoute } from "../http/route.ts";

const DAY_MS = 86_400_000;

/** Whose tokens a caller looks after: null stands for everyone's, and the empty id for nobody's. */
function ownerFor({ role, person }: Caller): string | null {
  return role === "admin" ? null : (person.id ?? "");
}

export const getTokens = defineRoute({
  method: "GET",
  path: "/api/tokens",
  summary: "List your API tokens, or everyone's for an admin",
  access: "personal",
  response: z.object({ tokens: z.array(ApiToken) }),
  handle: async ({ db, caller }) => ({ tokens: await listTokens(db, ownerFor(caller)) }),
});

export const createToken = defineRoute({
  method: "POST",
  path: "/api/tokens",
  summary: "Make an API token that acts as you",
  access: "personal",
  audit: "token.create",
  body: CreateToken,
  response: NewToken,
  handle({ db, caller, body, note }) {
    const { name, role = caller.role, expiresInDays } = body;
    // Otherwise a leaked token could outlive its own revocation.
    if (caller.token)
      throw new Refusal("forbidden", "A token cannot make tokens. Use the dashboard or `rbs token create`.");
    if (!roleAllows(caller.role, role))
      throw new Refusal("forbidden", `A token cannot have a role above yours, which is ${caller.role}.`);
    note({ detail: `${name} (${role})` });
    const expiresAt = expiresInDays ? new Date(Date.now() + expiresInDays * DAY_MS) : null;
    return issueToken(db, { name, role, personId: caller.person.id, expiresAt });
  },
});

export const deleteToken = defineRoute({
  method: "DELETE",
  path: "/api/tokens/{tokenId}",
  summary: "Revoke one of your API tokens, or anyone's for an admin",
  access: "personal",
  audit: "token.revoke",
  async handle({ db, caller, params: { tokenId }, note }) {
    if (caller.token && caller.role !== "admin" && caller.token.id !== tokenId)
      throw new Refusal("forbidden", "This token can revoke only itself. Use the dashboard.");
    const { name, personId } = await revokeToken(db, tokenId, caller.token ? null : ownerFor(caller));
    await announceAccessChange(db, personId);
    note({ detail: name });
  },
});
