export { RepositoriesPage as default } from "@/repositories/repositories-page.tsx";
