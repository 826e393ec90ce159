export { RepositorySettingsTab as default } from "@/repositories/repository-settings-tab.tsx";
