export { WorkersTab as default } from "@/operations/workers-tab.tsx";
