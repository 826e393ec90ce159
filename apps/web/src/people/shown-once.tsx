"use client";

import type { ReactNode } from "react";
import { Button, CopyButton, Dialog, Field, Input } from "@/ui/index.ts";

export interface ShownOnceProps {
  title: string;
  description: string;
  label: string;
  secret: string;
  onClose: () => void;
}

/** A link or token that the server cannot show again. */
export function ShownOnce({ label, secret, ...dialog }: ShownOnceProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <Field label={label} hint="Copy it now. It is not shown again.">
        <div className="flex gap-1">
          <Input code readOnly value={secret} onFocus={(event) => event.currentTarget.select()} />
          <CopyButton text={secret} />
        </div>
      </Field>
      <Button variant="primary" className="self-end" onClick={dialog.onClose}>
        Done
      </Button>
    </Dialog>
  );
}
