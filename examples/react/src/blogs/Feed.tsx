import { ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "react-router";
import { useEventListener } from "usehooks-ts";
import { client } from "../api/client";
import { rereadScreen, useScreenQuery } from "../api/screen";
import { useLive } from "../api/useLive";
import { graphql } from "../gql";
import type { FeedFilter } from "../gql/graphql";
import { Button } from "../ui/Button";
import { Pages } from "../ui/Pages";
import { capped } from "../ui/words";
import { BlogCard } from "./BlogCard";
import { NO_MORE_POSTS } from "./BlogList";
import { cursorAtTopOfScreen, notePosition, whereToResume } from "./position";

const FEED = graphql(`
  query Feed($filter: FeedFilter, $after: String) {
    feed(first: 20, after: $after, filter: $filter) { edges { cursor followedTags node { ...Entry } } pageInfo { ...Page } }
  }
`);
const NEWER = graphql(`query Newer($before: String!, $filter: FeedFilter) { newFeedCount(before: $before, filter: $filter) }`);
const BLOG_ADDED = graphql(`subscription BlogAdded($filter: FeedFilter) { feedBlogAdded(filter: $filter) { cursor } }`);

/** For each filter, the entry of the browser's history whose list is in the cache, and the "after" at which that list starts. */
const cachedLists = new Map<string, { visit: string; start: string | null }>();

interface Props {
  filter: FeedFilter;
  /** Makes this the feed whose position is saved. */
  resumes?: boolean;
  empty: ReactNode;
  /** Returns what stands above the feed. */
  header?: (showNewest: () => Promise<void>) => ReactNode;
  /** Is offered while the feed has no posts. */
  whileEmpty?: ReactNode;
}

/** Shows a feed, with a button for the posts that are newer than its first. */
export function Feed({ filter, resumes, empty, header, whileEmpty }: Props): ReactNode {
  const visit = useLocation().key;
  const name = JSON.stringify(filter);
  const isCached = (): boolean => cachedLists.get(name)?.visit === visit;
  const start = async (): Promise<string | null> => {
    if (!isCached()) cachedLists.set(name, { visit, start: resumes ? await whereToResume(filter) : null });
    return cachedLists.get(name)!.start;
  };
  useEventListener("scroll", () => resumes && notePosition(cursorAtTopOfScreen()));
  // The newest page replaces the list, so it has no gap however many posts were unread.
  const showNewest = async (): Promise<void> => {
    cachedLists.set(name, { visit, start: null });
    scrollTo({ top: 0 });
    await rereadScreen();
    if (resumes) notePosition(client.readQuery({ query: FEED, variables: { filter } })?.feed?.edges[0]?.cursor);
  };
  return (
    <>
      {header?.(showNewest)}
      <Pages
        key={visit}
        query={FEED}
        variables={{ filter }}
        select={(data) => data.feed}
        start={start}
        ignoresCache={!isCached()}
        above={({ edges: [top] }) => <><NewerButton before={top?.cursor ?? ""} filter={filter} action={showNewest} />{!top && whileEmpty}</>}
        empty={empty}
        end={NO_MORE_POSTS}
      >
        {({ node, followedTags }) => <BlogCard entry={node} labels={filter.includeTags ? followedTags.map((tag) => `You follow #${tag}`) : []} />}
      </Pages>
    </>
  );
}

function NewerButton({ before, filter, action }: { before: string; filter: FeedFilter; action: () => unknown }): ReactNode {
  const { data, refetch } = useScreenQuery(NEWER, { before, filter });
  useLive(BLOG_ADDED, refetch, { filter });
  const count = data?.newFeedCount ?? 0;
  return (
    <div className="newer" role="status">
      {count > 0 && <Button className="" action={action}><ArrowUp size={16} /> {capped(count)} newer {count === 1 ? "post" : "posts"}</Button>}
    </div>
  );
}
