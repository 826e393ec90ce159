"use client";

import type { ReactNode } from "react";
import { useAccess } from "@/api/index.ts";
import { Column } from "@/ui/index.ts";
import { PushDevices } from "./push-devices.tsx";
import { Webhooks } from "./webhooks.tsx";

export function NotificationsTab(): ReactNode {
  const { isAdmin } = useAccess();
  return (
    <Column>
      <PushDevices />
      {isAdmin && <Webhooks />}
    </Column>
  );
}
