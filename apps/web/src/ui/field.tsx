"use client";

import { messageOf } from "@rbs/protocol";
import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useId, useRef } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { Kbd } from "./button.tsx";
import { cx } from "./class-names.ts";

const CONTROL =
  "w-full min-w-0 rounded-md border bg-page px-2 text-sm hover:border-muted/50 disabled:bg-panel disabled:text-muted aria-invalid:border-danger max-md:text-lg";

const FieldContext = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>(
  {},
);

export interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
  children: ReactNode;
}

/** Labels the one `Input`, `Textarea` or `Select` inside it. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={cx("flex min-w-0 flex-col gap-1", className)}>
      <label htmlFor={id} className="font-semibold">
        {label}
      </label>
      <FieldContext
        value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error }}
      >
        {children}
      </FieldContext>
      {note && (
        <p id={`${id}-note`} className={cx("text-xs", error ? "text-danger" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

const AS_CODE = { spellCheck: false, autoCapitalize: "off", autoCorrect: "off" } as const;

export function Input({ className, code, ...rest }: ComponentProps<"input"> & { code?: boolean }): ReactNode {
  return (
    <input
      {...use(FieldContext)}
      {...(code && AS_CODE)}
      className={cx(CONTROL, "h-7 max-md:h-11", code && "font-mono md:text-xs", className)}
      {...rest}
    />
  );
}

export function Textarea({
  className,
  code,
  ...rest
}: ComponentProps<"textarea"> & { code?: boolean }): ReactNode {
  return (
    <textarea
      rows={3}
      {...use(FieldContext)}
      {...(code && AS_CODE)}
      className={cx(CONTROL, "block py-1", code && "font-mono md:text-xs/5", className)}
      {...rest}
    />
  );
}

/** The browser's own menu, which phones show best. */
export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={cx("relative inline-flex min-w-0", className)}>
      <select
        {...use(FieldContext)}
        className={cx(CONTROL, "h-7 appearance-none truncate pr-7 max-md:h-11")}
        {...rest}
      />
      <ChevronDown className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-muted" />
    </span>
  );
}

export function Checkbox({
  label,
  hint,
  ...rest
}: ComponentProps<"input"> & { label: string; hint?: ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="grid grid-cols-[auto_1fr] items-center gap-x-2 max-md:min-h-11">
      <input
        id={id}
        type="checkbox"
        aria-describedby={hint ? `${id}-note` : undefined}
        className="size-4 accent-accent focus-visible:outline-offset-1"
        {...rest}
      />
      <label htmlFor={id}>{label}</label>
      {hint && (
        <p id={`${id}-note`} className="col-start-2 text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

/** The page's search box, which `/` focuses. */
export function SearchInput({
  label,
  className,
  ...rest
}: ComponentProps<"input"> & { label: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys("/", () => input.current?.focus(), {
    useKey: true,
    ignoreModifiers: true,
    preventDefault: true,
  });
  return (
    <span className={cx("relative inline-flex min-w-0 items-center text-muted", className)}>
      <Search className="pointer-events-none absolute left-2 size-3.5" />
      <Input
        ref={input}
        aria-label={label}
        placeholder={label}
        className="pl-7 text-ink md:pr-7"
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        {...rest}
      />
      <span aria-hidden className="pointer-events-none absolute right-1.5 flex max-md:hidden">
        <Kbd>/</Kbd>
      </span>
    </span>
  );
}

export type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: (values: FormValues) => void };

/** A form's text fields by name. A checkbox is there only when it is ticked. */
export type FormValues = Record<string, string | undefined>;

export function Form({ onSubmit, className = "flex flex-col gap-4", ...rest }: FormProps): ReactNode {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const entries = [...new FormData(event.currentTarget)];
        onSubmit(Object.fromEntries(entries.map(([name, value]) => [name, String(value)])));
      }}
      {...rest}
    />
  );
}

export function FormError({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  return (
    <p role="alert" className="wrap-anywhere whitespace-pre-wrap text-danger">
      {messageOf(error)}
    </p>
  );
}
