export { AccessTab as default } from "@/people/access-tab.tsx";
