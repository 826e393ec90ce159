import type { SessionEvent } from "@rbs/protocol";

export interface EventRow {
  seq: number;
  at: Date;
  body: string;
}

export function eventOf(row: EventRow): SessionEvent {
  return { seq: row.seq, at: row.at.toISOString(), ...JSON.parse(row.body) };
}

export function bodyOf({ seq: _seq, at: _at, ...body }: SessionEvent): string {
  return JSON.stringify(body);
}

/** For columns that copy a name out of a view: `text` refuses NUL. */
export function columnText(text: string | null): string | null {
  return text?.replaceAll("\0", "") ?? null;
}
