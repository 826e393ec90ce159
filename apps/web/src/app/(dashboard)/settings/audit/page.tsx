export { AuditTab as default } from "@/people/audit-tab.tsx";
