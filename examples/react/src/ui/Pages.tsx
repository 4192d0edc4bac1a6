import type { OperationVariables } from "@apollo/client";
import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import { useInView } from "react-intersection-observer";
import { usePages, type AnyEdge, type Connection, type Source } from "../api/usePages";
import { KeepsPlace } from "./KeepsPlace";
import { Problem } from "./Problem";

export interface PagesProps<Data, Variables, List extends Connection<AnyEdge>> extends Source<Data, Variables, List> {
  /** Stands in for a list that has no entries. */
  empty: ReactNode;
  /** Follows the last entry. */
  end: ReactNode;
  above?: (list: List) => ReactNode;
  children: (edge: List["edges"][number]) => ReactNode;
}

/** Shows a list, loads its next page when the end comes near, and keeps the reader's place when it changes. */
export function Pages<Data, Variables extends OperationVariables, List extends Connection<AnyEdge>>(props: PagesProps<Data, Variables, List>): ReactNode {
  return <OneList key={JSON.stringify(props.variables)} {...props} />;
}

function OneList<Data, Variables extends OperationVariables, List extends Connection<AnyEdge>>(props: PagesProps<Data, Variables, List>): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const { list, readings, readNextPage, failure } = usePages(props, (edges) => coversReader(frame.current, edges));
  const edges = list?.edges ?? [];
  const last = (): ReactNode => {
    if (failure) return <Problem {...failure} />;
    if (list === undefined) return <p className="end">Loading…</p>;
    if (list?.pageInfo.hasNextPage) return <NextPage key={`${readings} ${list.pageInfo.endCursor}`} load={readNextPage} />;
    return <p className="end">{edges.length > 0 ? props.end : props.empty}</p>;
  };
  return (
    <>
      {list && props.above?.(list)}
      <KeepsPlace frame={frame}>
        <div ref={frame}>
          {edges.map((edge) => (
            <div key={edge.node.id} className="entry" tabIndex={-1} data-id={edge.node.id} data-cursor={edge.cursor}>{props.children(edge)}</div>
          ))}
        </div>
      </KeepsPlace>
      {last()}
    </>
  );
}

/** How many new entries a second reading goes through in search of the reader's place. */
const MOST_NEW = 200;

/** Tells whether edges that were read from a list's start reach as far as the reader has scrolled in it. */
function coversReader(frame: HTMLElement | null, edges: AnyEdge[]): boolean {
  if (!frame || frame.getBoundingClientRect().top >= 0) return true;
  const entries = [...frame.children] as HTMLElement[];
  const ahead = entries.filter((entry) => entry.getBoundingClientRect().bottom > innerHeight || !entry.nextSibling);
  const ids = new Set(ahead.map((entry) => entry.dataset.id));
  return edges.some(({ node }) => ids.has(node.id)) || edges.length >= entries.length + MOST_NEW;
}

function NextPage({ load }: { load: () => void }): ReactNode {
  const { ref, inView } = useInView({ rootMargin: "600px", triggerOnce: true });
  const onNear = useEffectEvent(load);
  useEffect(() => {
    if (inView) onNear();
  }, [inView]);
  return <p ref={ref} className="end">Loading…</p>;
}
