export { DeliveriesTab as default } from "@/github/deliveries-tab.tsx";
