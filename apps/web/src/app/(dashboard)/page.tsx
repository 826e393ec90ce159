import type { ReactNode } from "react";
import { Redirect } from "@/ui/index.ts";

export default function Home(): ReactNode {
  return <Redirect to="/sessions" />;
}
