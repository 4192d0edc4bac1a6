import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import type { PageInfo, Person } from "./types";

export function PersonLink({ person }: { person: Person }): ReactNode {
  const hue = [...person.handle].reduce((sum, letter) => sum * 31 + letter.charCodeAt(0), 0) % 360;
  return (
    <a className="person" href={`#@${person.handle}`}>
      <span className="avatar" aria-hidden style={{ background: `oklch(0.62 0.13 ${hue})` }}>{[...person.displayName][0]}</span>
      <b>{person.displayName}</b>
      <span className="muted">@{person.handle}</span>
    </a>
  );
}

export function Problem({ error }: { error?: { message: string } }): ReactNode {
  return error && <p role="alert">{error.message}</p>;
}

/** Loads the next page when the end of a list comes near. */
export function More({ pageInfo, load }: { pageInfo: PageInfo; load: (after: string) => void }): ReactNode {
  const end = useRef<HTMLParagraphElement>(null);
  const after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  const onNear = useEffectEvent(load);
  useEffect(() => {
    if (!after) return;
    const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && onNear(after), { rootMargin: "600px" });
    observer.observe(end.current!);
    return () => observer.disconnect();
  }, [after]);
  return <p ref={end} className="muted end">{after ? "Loading…" : "That is everything."}</p>;
}
