export { EnvironmentTab as default } from "@/environment/environment-tab.tsx";
