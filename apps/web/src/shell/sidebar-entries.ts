import { FolderGit2, Inbox, ListTree, type LucideIcon, Settings } from "lucide-react";

export interface SidebarEntry {
  href: string;
  label: string;
  icon: LucideIcon;
  /** `g` and then this key goes there. */
  key: string;
}

export const SIDEBAR_ENTRIES: SidebarEntry[] = [
  { href: "/sessions", label: "Sessions", icon: ListTree, key: "s" },
  { href: "/inbox", label: "Inbox", icon: Inbox, key: "i" },
  { href: "/repositories", label: "Repositories", icon: FolderGit2, key: "r" },
  { href: "/settings", label: "Settings", icon: Settings, key: "o" },
];
