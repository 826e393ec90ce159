import type { MemoryFileView } from "@rbs/protocol";

export interface FolderNode {
  name: string;
  path: string;
  folders: FolderNode[];
  /** The folder's own notes first, then those on its files. */
  files: MemoryFileView[];
  entryCount: number;
}

export function buildTree(files: MemoryFileView[]): FolderNode {
  const root: FolderNode = { name: "", path: "", folders: [], files: [], entryCount: 0 };
  const byPath = new Map([["", root]]);
  const ranks = { general: 0, folder: 1, file: 2 };
  for (const file of files.toSorted((a, b) => ranks[a.kind] - ranks[b.kind])) {
    const names = file.path.split("/").filter(Boolean);
    if (file.kind === "file") names.pop();
    let folder = root;
    root.entryCount += file.entryCount;
    for (const name of names) {
      const path = folder.path ? `${folder.path}/${name}` : name;
      let child = byPath.get(path);
      if (!child) {
        child = { name, path, folders: [], files: [], entryCount: 0 };
        byPath.set(path, child);
        folder.folders.push(child);
      }
      child.entryCount += file.entryCount;
      folder = child;
    }
    folder.files.push(file);
  }
  for (const { folders } of byPath.values()) folders.sort((a, b) => a.name.localeCompare(b.name));
  return root;
}

export function labelOf({ kind, path }: MemoryFileView): string {
  if (kind === "general") return "General";
  if (kind === "folder") return path ? "This folder" : "Root folder";
  return path.slice(path.lastIndexOf("/") + 1);
}

export function titleOf(file: MemoryFileView): string {
  if (!file.path) return labelOf(file);
  return file.kind === "folder" ? `${file.path}/` : file.path;
}
