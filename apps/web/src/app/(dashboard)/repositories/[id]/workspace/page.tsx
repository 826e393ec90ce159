export { WorkspaceTab as default } from "@/workspace/workspace-tab.tsx";
