import { gql, type TypedDocumentNode } from "@apollo/client";
import { useQuery, useSubscription } from "@apollo/client/react";
import { useEffect, type ReactNode } from "react";
import { BlogCard } from "./BlogCard";
import { Composer } from "./Composer";
import { BLOG, type Blog, type Connection } from "./types";
import { More, Problem } from "./widgets";

const FEED: TypedDocumentNode<{ feed: Connection<Blog> }, { after?: string; last?: number; before?: string }> = gql`
  query Feed($after: String, $last: Int, $before: String) {
    feed(first: 20, after: $after, last: $last, before: $before) {
      edges { cursor node { ...BlogCard } }
      pageInfo { hasNextPage startCursor endCursor }
    }
  }
  ${BLOG}
`;

const NEW_COUNT: TypedDocumentNode<{ newFeedCount: number }, { before: string }> = gql`
  query NewCount($before: String!) { newFeedCount(before: $before) }
`;

const BLOG_ADDED = gql`
  subscription BlogAdded { feedBlogAdded { cursor } }
`;

export function Feed(): ReactNode {
  const { data, error, fetchMore } = useQuery(FEED);
  if (!data) return <Problem error={error} />;
  const { edges, pageInfo } = data.feed;
  const top = pageInfo.startCursor ?? "";
  const loadNewer = async (): Promise<void> => {
    await fetchMore({ variables: { last: 100, before: top } });
    scrollTo({ top: 0 });
  };
  return (
    <>
      <Composer onPosted={loadNewer} />
      <NewBlogs before={top} onClick={loadNewer} />
      {edges.map(({ node }) => <BlogCard key={node.id} blog={node} />)}
      <More pageInfo={pageInfo} load={(after) => fetchMore({ variables: { after } })} />
    </>
  );
}

/** An event only prompts a recount, so one that repeats or comes late does no harm. */
function NewBlogs({ before, onClick }: { before: string; onClick: () => void }): ReactNode {
  const { data, refetch } = useQuery(NEW_COUNT, { variables: { before }, fetchPolicy: "no-cache" });
  const { error, restart } = useSubscription(BLOG_ADDED, { onData: () => void refetch() });
  useEffect(() => {
    if (!error) return;
    const timer = setTimeout(() => {
      restart();
      void refetch();
    }, 3000);
    return () => clearTimeout(timer);
  }, [error, restart, refetch]);

  const count = data?.newFeedCount ?? 0;
  if (count === 0) return null;
  return (
    <button className="new-blogs" onClick={onClick}>
      {count === 100 ? "99+" : count} new {count === 1 ? "blog" : "blogs"}
    </button>
  );
}
