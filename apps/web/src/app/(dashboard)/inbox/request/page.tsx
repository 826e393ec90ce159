export { RequestPage as default } from "@/inbox/request-page.tsx";
