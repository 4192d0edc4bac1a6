import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import { skipToken, useQuery } from "@apollo/client/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useIsMounted } from "usehooks-ts";
import { graphql } from "../gql";
import type { PageFragment } from "../gql/graphql";
import { client } from "./client";
import { codeOf } from "./errors";
import { useReread, useWentBack } from "./screen";

graphql(`
  fragment Page on PageInfo { hasNextPage endCursor }
`);

export interface AnyEdge {
  cursor: string;
  node: { id: string };
}

export interface Connection<Edge> {
  edges: Edge[];
  pageInfo: PageFragment;
}

/** Says where a list comes from. */
export interface Source<Data, Variables, List> {
  /** It takes the variable "after". */
  query: TypedDocumentNode<Data, Variables>;
  variables?: NoInfer<Variables>;
  select: (data: NoInfer<Data>) => List | null | undefined;
  /** Returns the "after" of the first page, for a list that may start in its middle. */
  start?: () => Promise<string | null>;
  /** Marks a list that a second reading would put into another order. It is read only when its screen opens. */
  keepsOrder?: boolean;
  /** Says that the cached list is not the one that the reader left, so Back must not show it. */
  ignoresCache?: boolean;
}

interface Pages<List> {
  list: List | null | undefined;
  /** How often the list has been read from its start. */
  readings: number;
  readNextPage: () => void;
  failure?: { error: unknown; retry: () => Promise<unknown> };
}

/**
 * Reads a list page by page into the cache, whose policy joins the pages. Apollo's refetch would cut the list back
 * to its first page. This reads it again from its start until isEnough says that the reader's place is covered.
 */
export function usePages<Data, Variables extends OperationVariables, List extends Connection<AnyEdge>>(
  source: Source<Data, Variables, List>,
  isEnough: (edges: AnyEdge[]) => boolean,
): Pages<List> {
  const { select, start, keepsOrder, ignoresCache } = source;
  const query = source.query as TypedDocumentNode<Data>;
  const variables: OperationVariables = source.variables ?? {};
  const [readings, setReadings] = useState(0);
  const [failure, setFailure] = useState<Pages<List>["failure"]>();
  const isMounted = useIsMounted();
  const [startsFromCache] = useState(useWentBack() && !ignoresCache);
  const cached = useQuery(query, startsFromCache || readings > 0 ? { variables, fetchPolicy: "cache-only" } : skipToken);
  const data = (cached.data ?? cached.previousData) as Data | undefined;
  const list = data && select(data);

  const fetchPage = async (after: string | null): Promise<Data> =>
    (await client.query({ query, variables: { ...variables, after }, fetchPolicy: "no-cache" })).data as Data;
  const cursorAfter = (page: Data | null): string | null => {
    const pageInfo = page && select(page)?.pageInfo;
    return pageInfo?.hasNextPage ? pageInfo.endCursor : null;
  };
  const store = (page: Data, after: string | null): unknown =>
    client.writeQuery({ query, variables: after ? { ...variables, after } : variables, data: page as never });

  const readFromStart = async (): Promise<void> => {
    const pages = [await fetchPage((await start?.()) ?? null)];
    while (cursorAfter(pages.at(-1)!) && !isEnough(pages.flatMap((page) => select(page)?.edges ?? []))) {
      pages.push(await fetchPage(cursorAfter(pages.at(-1)!)));
    }
    if (!isMounted()) return; // Back needs the list as the reader left it.
    // Stored without "after", the first page replaces the cached list. The batch makes all pages appear at once.
    client.cache.batch({ update: () => pages.forEach((page, i) => store(page, cursorAfter(pages[i - 1]))) });
    setReadings((count) => count + 1);
  };
  const readAfter = async (after: string | null): Promise<void> => {
    if (!after || after !== cursorAfter(client.readQuery({ query, variables }) as Data | null)) return; // The list was read again meanwhile.
    try {
      store(await fetchPage(after), after);
    } catch (error) {
      if (codeOf(error) !== "CURSOR_EXPIRED") throw error;
      await readFromStart();
    }
  };

  // Reads take turns, so that an old answer never overwrites a newer one.
  const queue = useRef(Promise.resolve());
  const enqueue = (read: () => Promise<void>): Promise<void> =>
    (queue.current = queue.current.then(read).then(
      () => setFailure(undefined),
      (error: unknown) => setFailure({ error, retry: () => enqueue(read) }),
    ));
  const reread = async (): Promise<void> => {
    if (!keepsOrder || !list) await enqueue(readFromStart);
  };
  const onOpen = useEffectEvent(reread);
  useEffect(() => void onOpen(), []);
  useReread(reread);

  return { list: data ? (list ?? null) : undefined, readings, failure, readNextPage: () => void enqueue(() => readAfter(cursorAfter(data ?? null))) };
}
