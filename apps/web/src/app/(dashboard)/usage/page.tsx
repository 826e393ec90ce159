export { UsagePage as default } from "@/usage/usage-page.tsx";
