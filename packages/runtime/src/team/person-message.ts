import { type ApprovalView, type Person, Refusal, type Team } from "@rbs/protocol";
import { answerRequest } from "./approvals.ts";
import { deliver, type Letter, recipientsOf } from "./mailbox.ts";
import { asPerson, type TeamTx } from "./states.ts";

export interface PersonMessage extends Pick<Letter, "text" | "images"> {
  to: string;
  /** It is about something else, as a review is, and leaves every open question open. */
  isNoAnswer?: boolean;
}

/** A member's transcript shows its subagents' questions too, so a message to it may answer one of those. */
function questionsUnder({ approvals }: Team, id: string): ApprovalView[] {
  return approvals.filter(
    ({ agentId, kind, answer }) =>
      kind === "question" && !answer && (agentId === id || agentId.startsWith(`${id}.`)),
  );
}

/** Delivers what a person wrote. To an agent that has asked a question, it is the answer. */
export function deliverFromPerson(tx: TeamTx, message: PersonMessage, by: Person): void {
  const { text, images, isNoAnswer } = message;
  const letter: Letter = { from: asPerson(by), kind: "message", text, images };
  const isToEveryone = message.to.toLowerCase() === "all";
  for (const to of recipientsOf(tx, message.to, letter.from)) {
    const questions = isNoAnswer ? [] : questionsUnder(tx.team, to);
    const askers = questions.map(({ agentId }) => agentId);
    if (askers.length > 1 && !isToEveryone)
      throw new Refusal(
        "conflict",
        `Not sent: ${askers.join(" and ")} each wait for an answer. Answer each under its question.`,
      );
    for (const { id, agentId } of questions) {
      answerRequest(tx, id, { approved: true, answer: text }, by);
      // An answer is a tool's result, so its images follow in a message.
      if (images) deliver(tx, agentId, letter);
    }
    if (askers.length === 0 || (isToEveryone && !askers.includes(to))) deliver(tx, to, letter);
  }
}
