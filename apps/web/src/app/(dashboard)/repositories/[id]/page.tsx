export { RepositorySessions as default } from "@/repositories/repository-sessions.tsx";
