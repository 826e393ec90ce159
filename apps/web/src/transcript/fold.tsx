import { ChevronRight, type LucideIcon } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { cx, TONE_TEXT, type Tone } from "@/ui/index.ts";

/** Kept outside the rows, which come and go as the transcript scrolls. */
export const OpenRows = createContext({
  chosen: new Map<string, boolean>(),
  choose: (_key: string, _open: boolean): void => {},
});

export interface FoldProps {
  icon: LucideIcon;
  tone?: Tone;
  label: ReactNode;
  /** At the line's right end. */
  facts?: ReactNode;
  startsOpen?: boolean;
  /** Without it, the line does not open. */
  body?: () => ReactNode;
}

const LINE = "flex w-full gap-2 rounded-md px-2 text-left text-muted";

/** One muted line, until it is opened. */
export function Fold({
  id,
  icon: Icon,
  tone = "muted",
  label,
  facts,
  startsOpen = false,
  body,
}: FoldProps & { id: string }): ReactNode {
  const { chosen, choose } = use(OpenRows);
  const open = chosen.get(id) ?? startsOpen;
  const tail = <span className="ml-auto flex shrink-0 items-center gap-2 pl-2 text-xs">{facts}</span>;
  if (!body)
    return (
      <div className={cx(LINE, "py-1 max-md:py-3")}>
        <Icon className={cx("mt-0.5", TONE_TEXT[tone])} />
        <span
          className={cx(
            "min-w-0",
            facts && tone === "muted" ? "truncate" : "wrap-anywhere line-clamp-6",
            TONE_TEXT[tone],
          )}
        >
          {label}
        </span>
        {tail}
      </div>
    );
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => choose(id, !open)}
        className={cx(LINE, "h-7 items-center hover:bg-panel hover:text-ink max-md:h-11")}
      >
        <Icon className={TONE_TEXT[tone]} />
        <span className={cx("truncate", tone !== "muted" && TONE_TEXT[tone])}>{label}</span>
        <ChevronRight className={cx("-ml-1 size-3", open && "rotate-90")} />
        {tail}
      </button>
      {open && <div className="mr-2 mb-2 ml-4 flex flex-col gap-2 border-l py-1 pl-4">{body()}</div>}
    </div>
  );
}
