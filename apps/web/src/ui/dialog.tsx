"use client";

import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./button.tsx";
import { cx } from "./class-names.ts";
import { Form, FormError, type FormValues } from "./field.tsx";

export interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open while it is rendered. */
export function Dialog({ title, description, wide, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Primitive.Content
          {...(!description && { "aria-describedby": undefined })}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className={cx(
            "fixed top-[10dvh] left-1/2 z-50 flex max-h-[84dvh] w-[calc(100vw-24px)] -translate-x-1/2 flex-col rounded-md border bg-page shadow-xl outline-none",
            wide ? "max-w-4xl" : "max-w-lg",
          )}
        >
          <Primitive.Title className="flex h-11 shrink-0 items-center border-b pr-12 pl-4 font-semibold text-base">
            <span className="truncate">{title}</span>
          </Primitive.Title>
          <div className="flex flex-col gap-4 overflow-y-auto p-4 *:shrink-0">
            {description && (
              <Primitive.Description className="text-muted">{description}</Primitive.Description>
            )}
            {children}
          </div>
          <IconButton
            icon={X}
            label="Close"
            onClick={onClose}
            className="absolute top-2 right-2 max-md:top-0 max-md:right-0"
          />
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export interface FormDialogProps extends Omit<DialogProps, "children"> {
  submitLabel: string;
  danger?: boolean;
  action: { isPending: boolean; error: unknown };
  onSubmit: (values: FormValues) => void;
  children?: ReactNode;
}

/** With no fields, it asks for a confirmation. */
export function FormDialog({
  submitLabel,
  danger,
  action,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        <FormError error={action.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={action.isPending}>
            {submitLabel}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
