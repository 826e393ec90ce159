export { GithubTab as default } from "@/github/github-tab.tsx";
