export { MemoryPage as default } from "@/memory/memory-page.tsx";
