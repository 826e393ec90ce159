export { TokensTab as default } from "@/people/tokens-tab.tsx";
