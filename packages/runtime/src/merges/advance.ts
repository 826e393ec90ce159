import { cleanText } from "@rbs/agent";
import type { Packed } from "@rbs/git";
import type { EventOf, FileChange } from "@rbs/protocol";
import type { SessionTx } from "@rbs/store";
import type { AgentRun } from "../agents/agent-run.ts";
import { fileChangeOf } from "../result/diff.ts";
import { sessionGit } from "../sessions/session-git.ts";

const LIMITS = { maxPatchBytes: 256_000, maxFilePatchBytes: 64_000 };
const LISTED_FILES = 1000;

export interface Advance {
  files: FileChange[];
  /** Makes the commit the member's next checkpoint. */
  record(tx: SessionTx): void;
  /** After the record has committed: puts its files into the member's sandbox, if it has one. */
  checkOut(base?: string): Promise<void>;
}

/** Prepares moving a member's chain to a commit that was made on the worker. */
export async function advanceTo(
  agent: AgentRun,
  parent: string,
  packed: Packed,
  about: Pick<EventOf<"checkpoint">, "kind" | "callIds" | "source">,
): Promise<Advance> {
  const { git } = await sessionGit(agent.runtime, agent.sessionId);
  await git.addPacks([packed]);
  const { commit } = packed;
  const diffs = await git.diff(parent, commit, LIMITS);
  const files = diffs.slice(0, LISTED_FILES).map(fileChangeOf);
  const patch = agent.member.masker.mask(cleanText(diffs.map((file) => file.patch).join("")));
  return {
    files,
    record(tx) {
      tx.addPack(packed);
      tx.append({
        type: "checkpoint",
        agentId: agent.id,
        chain: agent.id,
        commit,
        parent,
        files,
        patch,
        ...about,
      });
    },
    async checkOut(base) {
      const workplace = await agent.workplaceIfOpen();
      // A read-only sandbox cannot change its own files, so its next call gets a new one.
      if (workplace?.readOnly) await agent.close();
      else await workplace?.checkout.moveTo(git, commit, { base });
    },
  };
}
