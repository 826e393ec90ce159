"use client";

import type { MemoryChange } from "@rbs/protocol";
import type { ReactNode } from "react";
import { useApi } from "@/api/index.ts";
import { Dialog, Empty, Loaded, setUrlParams } from "@/ui/index.ts";
import { ChangeHeading, ChangeTexts } from "./change.tsx";
import { useMemoryPaths } from "./memory-api.ts";

/** `address` is `ID@FILE`. */
export function HistoryDialog({ address }: { address: string }): ReactNode {
  const [id, file] = address.split(/@(.*)/s);
  const query = useApi<{ changes: MemoryChange[] }>(`${useMemoryPaths().base}/history`, { id, file });
  return (
    <Dialog title={`History of ${id}`} wide onClose={() => setUrlParams({ history: null })}>
      <Loaded query={query}>
        {({ changes }) =>
          changes.length === 0 ? (
            <Empty>No change to this entry was found.</Empty>
          ) : (
            <ol className="flex flex-col gap-6">
              {changes.map((change) => (
                <li key={change.id} className="flex flex-col gap-2">
                  <ChangeHeading change={change} />
                  {change.reason && <p className="wrap-anywhere text-muted">{change.reason}</p>}
                  <ChangeTexts change={change} />
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Dialog>
  );
}
