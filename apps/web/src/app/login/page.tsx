export { LoginPage as default } from "@/login/login-page.tsx";
