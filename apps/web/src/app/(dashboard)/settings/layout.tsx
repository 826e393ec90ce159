export { SettingsFrame as default } from "@/settings/settings-frame.tsx";
