import { gql, type TypedDocumentNode } from "@apollo/client";
import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { BlogCard } from "./BlogCard";
import { FollowButton } from "./FollowButton";
import { BLOG, PERSON, type Blog, type Connection, type Person } from "./types";
import { More, PersonLink, Problem } from "./widgets";

const RANKED: TypedDocumentNode<{ rankedFeed: Connection<Blog, { reasons: string[] }> }, { after?: string }> = gql`
  query Ranked($after: String) {
    rankedFeed(after: $after) { edges { cursor reasons node { ...BlogCard } } pageInfo { hasNextPage endCursor } }
  }
  ${BLOG}
`;

// The server may add reasons, and one that is not listed here is not shown.
const REASONS: Record<string, string | undefined> = {
  RECENT: "Recent",
  POPULAR: "Popular",
  FAVORITE_AUTHOR: "An author you like",
  MUTUAL_FOLLOW: "Follows you back",
  LIKED_BY_FOLLOWING: "Liked by people you follow",
};

export function ForYou(): ReactNode {
  const { data, error, fetchMore, refetch } = useQuery(RANKED, { fetchPolicy: "network-only", nextFetchPolicy: "cache-first" });
  const feed = data?.rankedFeed;
  return (
    <>
      <Suggestions />
      <Problem error={error} />
      {feed?.edges.map(({ node, reasons }) => (
        <BlogCard key={node.id} blog={node} labels={reasons.flatMap((reason) => REASONS[reason] ?? [])} />
      ))}
      {/* An order expires after 30 minutes, and the list then starts again. */}
      {feed && <More pageInfo={feed.pageInfo} load={(after) => fetchMore({ variables: { after } }).catch(() => refetch())} />}
    </>
  );
}

const SUGGESTED: TypedDocumentNode<{ suggestedUsers: { nodes: (Person & { viewerIsFollowing: boolean })[] } }> = gql`
  query Suggested { suggestedUsers(first: 3) { nodes { ...Person viewerIsFollowing } } }
  ${PERSON}
`;

function Suggestions(): ReactNode {
  const users = useQuery(SUGGESTED).data?.suggestedUsers.nodes;
  if (!users?.length) return null;
  return (
    <section className="card" aria-label="Who to follow">
      <b>Who to follow</b>
      {users.map((user) => (
        <header key={user.id}>
          <PersonLink person={user} />
          <FollowButton user={user} />
        </header>
      ))}
    </section>
  );
}
