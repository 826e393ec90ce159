import { type RefObject, type UIEvent, useEffect, useLayoutEffect, useRef, useState } from "react";

const AT_END_PIXELS = 4;

export interface Follow {
  following: boolean;
  setFollowing(following: boolean): void;
  onScroll(event: UIEvent<HTMLElement>): void;
}

/** Keeps a pane at its end as it grows, until the reader scrolls up. `canFollow` is false while its end is not loaded. */
export function useFollow(pane: RefObject<HTMLElement | null>, atFirst: boolean, canFollow: boolean): Follow {
  const [following, show] = useState(atFirst);
  const pinned = useRef(atFirst);
  const lastTop = useRef(0);
  const [pin] = useState(() => (): void => {
    const element = pane.current;
    if (!element || !pinned.current) return;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
  });
  const setFollowing = (next: boolean): void => {
    pinned.current = next;
    show(next);
  };

  useLayoutEffect(pin);
  useEffect(() => {
    const observer = new ResizeObserver(pin);
    for (const element of [pane.current, pane.current?.firstElementChild])
      if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [pane, pin]);

  return {
    following,
    setFollowing,
    onScroll({ target, currentTarget: { scrollTop, scrollHeight, clientHeight } }) {
      if (target !== pane.current) return;
      const atEnd = scrollHeight - scrollTop - clientHeight <= AT_END_PIXELS;
      if (atEnd && canFollow && scrollTop > lastTop.current) setFollowing(true);
      else if (!atEnd && scrollTop < lastTop.current) setFollowing(false);
      lastTop.current = scrollTop;
    },
  };
}
