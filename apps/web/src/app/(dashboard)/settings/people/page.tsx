export { PeopleTab as default } from "@/people/people-tab.tsx";
