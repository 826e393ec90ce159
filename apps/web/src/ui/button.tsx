"use client";

import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { cx } from "./class-names.ts";
import { Link, type LinkProps } from "./link.tsx";
import { toast } from "./toast.tsx";

export type ButtonVariant = "primary" | "plain" | "ghost" | "danger";

const VARIANTS: Record<ButtonVariant, string> = {
  primary: "bg-accent font-semibold text-page hover:bg-accent/90 focus-visible:outline-offset-2",
  plain: "border bg-page hover:bg-panel",
  ghost: "text-muted hover:bg-ink/6 hover:text-ink",
  danger: "border bg-page text-danger hover:bg-panel",
};

const BASE =
  "inline-flex h-7 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md text-sm disabled:pointer-events-none disabled:opacity-50 max-md:h-11";

export function buttonClass(variant: ButtonVariant = "plain"): string {
  return cx(BASE, "px-2.5 max-md:px-3", VARIANTS[variant]);
}

interface Look {
  variant?: ButtonVariant;
  icon?: LucideIcon;
  /** Shown on the button. The caller binds it. */
  shortcut?: string;
}

export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-flex h-4 min-w-4 items-center justify-center rounded-sm border border-current/30 px-0.75 font-normal font-sans text-xs">
      {children}
    </kbd>
  );
}

function Face({ icon: Icon, shortcut, children }: Look & { children: ReactNode }): ReactNode {
  return (
    <>
      {Icon && <Icon />}
      {children}
      {shortcut && (
        <span aria-hidden className="flex max-md:hidden">
          <Kbd>{shortcut}</Kbd>
        </span>
      )}
    </>
  );
}

export type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

export function Button({
  variant,
  icon,
  shortcut,
  busy,
  disabled,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      aria-busy={busy}
      className={cx(buttonClass(variant), className)}
      {...rest}
    >
      <Face icon={icon} shortcut={shortcut}>
        {children}
      </Face>
    </button>
  );
}

export function ButtonLink({
  variant,
  icon,
  shortcut,
  className,
  children,
  ...rest
}: LinkProps & Look): ReactNode {
  return (
    <Link className={cx(buttonClass(variant), className)} {...rest}>
      <Face icon={icon} shortcut={shortcut}>
        {children}
      </Face>
    </Link>
  );
}

export type IconButtonProps = ComponentProps<"button"> & {
  icon: LucideIcon;
  label: string;
  variant?: ButtonVariant;
};

export function IconButton({
  icon: Icon,
  label,
  variant = "ghost",
  className,
  ...rest
}: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={cx(BASE, "w-7 max-md:w-11", VARIANTS[variant], className)}
      {...rest}
    >
      <Icon />
    </button>
  );
}

export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast("The browser did not allow copying. It does so only over HTTPS or on localhost.", "danger");
    return false;
  }
}

export function CopyButton({
  text,
  label = "Copy",
  icon = Copy,
}: {
  text: string;
  label?: string;
  icon?: LucideIcon;
}): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    setCopied(await copyText(text));
    setTimeout(() => setCopied(false), 1500);
  };
  return <IconButton icon={copied ? Check : icon} label={copied ? "Copied" : label} onClick={copy} />;
}
