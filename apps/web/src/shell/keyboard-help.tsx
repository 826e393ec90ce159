import type { ReactNode } from "react";
import { Dialog, Kbd } from "@/ui/index.ts";
import { SIDEBAR_ENTRIES } from "./sidebar-entries.ts";

const SHORTCUTS: Record<string, [keys: string[], does: string][]> = {
  Anywhere: [
    [["⌘K"], "Go to anything"],
    [["N"], "New session"],
    [["/"], "Search"],
    [["J", "K"], "Next or previous row"],
    [["Enter"], "Open"],
    [["Esc"], "Close"],
    [["?"], "This help"],
  ],
  "In a session": [
    [["M"], "Write a message"],
    [["↑", "↓"], "Walk the agent tree"],
    [["[", "]"], "Previous or next agent"],
    [["E"], "Jump to the end"],
  ],
  "Go to": SIDEBAR_ENTRIES.map(({ key, label }) => [["G", key.toUpperCase()], label]),
};

export function KeyboardHelp({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div className="gap-6 md:columns-2">
        {Object.entries(SHORTCUTS).map(([group, shortcuts]) => (
          <section key={group} className="break-inside-avoid pb-4">
            <h3 className="pb-1 text-muted text-xs">{group}</h3>
            {shortcuts.map(([keys, does]) => (
              <p key={does} className="flex h-7 items-center gap-1">
                <span className="flex-1">{does}</span>
                {keys.map((key) => (
                  <Kbd key={key}>{key}</Kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
