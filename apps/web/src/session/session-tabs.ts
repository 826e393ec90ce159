import type { ComponentType } from "react";
import { TeamTab } from "@/team/team-tab.tsx";
import { ChangesPane } from "./changes-pane.tsx";
import { TranscriptTab } from "./transcript-tab.tsx";

export interface SessionTab {
  /** The value of `?tab=`. */
  id: string;
  label: string;
  /** Fills the page, and reads the session with `useSession`. It may be `lazy`. */
  Content: ComponentType;
}

export const SESSION_TABS: SessionTab[] = [
  { id: "transcript", label: "Transcript", Content: TranscriptTab },
  { id: "changes", label: "Changes", Content: ChangesPane },
  { id: "team", label: "Team", Content: TeamTab },
];
