import { gql, type TypedDocumentNode } from "@apollo/client";
import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { useAction } from "./actions";
import { BlogCard } from "./BlogCard";
import { FollowButton } from "./FollowButton";
import { BLOG, PERSON, type Blog, type Connection, type Person } from "./types";
import { More, PersonLink, Problem } from "./widgets";

interface User extends Person {
  bio: string | null;
  followerCount: number;
  followingCount: number;
  isViewer: boolean;
  viewerIsMuting: boolean;
  viewerIsBlocking: boolean;
  viewerIsFollowing: boolean;
  blogs: Connection<Blog>;
}

const PROFILE: TypedDocumentNode<{ user: User | null }, { handle: string; after?: string }> = gql`
  query Profile($handle: String!, $after: String) {
    user(handle: $handle) {
      ...Person bio followerCount followingCount isViewer viewerIsFollowing viewerIsMuting viewerIsBlocking
      blogs(after: $after) { edges { cursor node { ...BlogCard } } pageInfo { hasNextPage endCursor } }
    }
  }
  ${BLOG}
`;

export function Profile({ handle }: { handle: string }): ReactNode {
  const { onUser, problem } = useAction();
  const { data, error, fetchMore, refetch } = useQuery(PROFILE, { variables: { handle }, fetchPolicy: "cache-and-network" });
  if (!data?.user) return <Problem error={data ? { message: `There is no ${handle}.` } : error} />;
  const { user } = data;
  return (
    <>
      <section className="card profile">
        <header>
          <PersonLink person={user} />
          {!user.isViewer && <FollowButton user={user} />}
        </header>
        <p>{user.bio}</p>
        <p className="muted"><b>{user.followerCount}</b> followers · <b>{user.followingCount}</b> following</p>
        {!user.isViewer && <CommonFollows id={user.id} />}
        {user.viewerIsMuting && <button className="outline" onClick={() => onUser("unmuteUser", user.id)}>Unmute</button>}
        {user.viewerIsBlocking && (
          <button className="outline" onClick={() => onUser("unblockUser", user.id).then(() => refetch())}>Unblock</button>
        )}
        <Problem error={problem} />
      </section>
      {!user.viewerIsBlocking && user.blogs.edges.map(({ node }) => <BlogCard key={node.id} blog={node} />)}
      <More pageInfo={user.blogs.pageInfo} load={(after) => fetchMore({ variables: { after } })} />
    </>
  );
}

const COMMON: TypedDocumentNode<{ commonFollows: { totalCount: number; nodes: Person[] } | null }, { id: string }> = gql`
  query Common($id: ID!) { commonFollows(userId: $id, first: 6) { totalCount nodes { ...Person } } }
  ${PERSON}
`;

function CommonFollows({ id }: { id: string }): ReactNode {
  const common = useQuery(COMMON, { variables: { id }, fetchPolicy: "no-cache" }).data?.commonFollows;
  if (!common?.totalCount) return null;
  return (
    <p className="chips">
      You both follow {common.totalCount}:
      {common.nodes.map((person) => <a key={person.id} href={`#@${person.handle}`}>{person.displayName}</a>)}
    </p>
  );
}
