export { NotificationsTab as default } from "@/operations/notifications-tab.tsx";
