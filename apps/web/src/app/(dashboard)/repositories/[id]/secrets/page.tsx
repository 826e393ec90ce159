export { SecretsTab as default } from "@/environment/secrets-tab.tsx";
