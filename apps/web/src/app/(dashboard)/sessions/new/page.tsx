export { NewSessionPage as default } from "@/sessions/new-session-page.tsx";
