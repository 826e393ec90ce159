import {
  ChartColumn,
  FolderGit2,
  Inbox,
  ListTree,
  type LucideIcon,
  Settings,
  TextSearch,
} from "lucide-react";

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
  { href: "/search", label: "Search", icon: TextSearch, key: "f" },
  { href: "/usage", label: "Usage", icon: ChartColumn, key: "u" },
  { href: "/settings", label: "Settings", icon: Settings, key: "o" },
];
