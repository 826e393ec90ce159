import { type ReactNode, useState } from "react";
import { Button, formatNumber, Link, Section } from "@/ui/index.ts";

const SHOWN_AT_FIRST = 8;
const SHOWN_PER_CLICK = 100;

export interface ListProps<Item> {
  title: string;
  items: Item[];
  /** How many there were in all, where only the newest are kept. */
  count?: number;
  /** Without it, an empty list is left out. */
  empty?: string;
  children: (item: Item) => { href: string; cells: ReactNode };
}

/** A titled list whose every row leads to its evidence. */
export function List<Item>({
  title,
  items,
  count = items.length,
  empty,
  children,
}: ListProps<Item>): ReactNode {
  const [limit, setLimit] = useState(SHOWN_AT_FIRST);
  if (count === 0 && !empty) return null;
  const note = count > items.length ? `The last ${items.length} of ${formatNumber(count)}` : undefined;
  return (
    <Section
      title={title}
      actions={<span className="text-muted text-xs">{note ?? (count > 0 && formatNumber(count))}</span>}
    >
      <ul aria-label={title} className="-mt-1 divide-y overflow-hidden rounded-md border">
        {count === 0 && <li className="px-3 py-2 text-muted">{empty}</li>}
        {[...items.slice(0, limit).map(children).entries()].map(([index, { href, cells }]) => (
          <li key={index}>
            <Link
              href={href}
              data-row
              className="flex min-h-9 flex-wrap items-center gap-x-3 px-3 py-2 hover:bg-panel max-md:min-h-11"
            >
              {cells}
            </Link>
          </li>
        ))}
        {items.length > limit && (
          <li className="p-1">
            <Button variant="ghost" onClick={() => setLimit(limit + SHOWN_PER_CLICK)}>
              Show {formatNumber(Math.min(SHOWN_PER_CLICK, items.length - limit))} more
            </Button>
          </li>
        )}
      </ul>
    </Section>
  );
}

export function Main({ text, code }: { text: string; code?: boolean }): ReactNode {
  return (
    <span title={text} className={`w-0 flex-1 truncate ${code ? "code-text" : ""}`}>
      {text}
    </span>
  );
}

export function Aside({ children }: { children: ReactNode }): ReactNode {
  return <span className="max-w-[40%] shrink-0 truncate text-muted text-xs">{children}</span>;
}
