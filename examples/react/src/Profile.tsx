import { gql, type TypedDocumentNode } from "@apollo/client";
import { useMutation, useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { BlogCard } from "./BlogCard";
import { forgetFeeds } from "./client";
import { BLOG, PERSON, type Blog, type Connection, type Payload, type Person } from "./types";
import { More, PersonLink, Problem } from "./widgets";

interface User extends Person {
  bio: string | null;
  followerCount: number;
  followingCount: number;
  isViewer: boolean;
  viewerIsFollowing: boolean;
  blogs: Connection<Blog>;
}

const PROFILE: TypedDocumentNode<{ user: User | null }, { handle: string; after?: string }> = gql`
  query Profile($handle: String!, $after: String) {
    user(handle: $handle) {
      ...Person bio followerCount followingCount isViewer viewerIsFollowing
      blogs(after: $after) { edges { cursor node { ...BlogCard } } pageInfo { hasNextPage endCursor } }
    }
  }
  ${BLOG}
`;

export function Profile({ handle }: { handle: string }): ReactNode {
  const { data, error, fetchMore } = useQuery(PROFILE, { variables: { handle }, fetchPolicy: "cache-and-network" });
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
      </section>
      {user.blogs.edges.map(({ node }) => <BlogCard key={node.id} blog={node} />)}
      <More pageInfo={user.blogs.pageInfo} load={(after) => fetchMore({ variables: { after } })} />
    </>
  );
}

const relate = (field: string): TypedDocumentNode<{ result: Payload }, { id: string }> => gql`
  mutation ${field}($id: ID!) {
    result: ${field}(input: { userId: $id }) {
      user { id followerCount viewerIsFollowing }
      viewer { id followingCount }
      userErrors { message }
    }
  }
`;

export function FollowButton({ user }: { user: Pick<User, "id" | "viewerIsFollowing"> }): ReactNode {
  const following = user.viewerIsFollowing;
  const [toggle, { data, error, loading }] = useMutation(relate(following ? "unfollowUser" : "followUser"), {
    update: forgetFeeds,
  });
  return (
    <>
      <button className={following ? "outline" : ""} disabled={loading} onClick={() => toggle({ variables: { id: user.id } })}>
        {following ? "Unfollow" : "Follow"}
      </button>
      <Problem error={error ?? data?.result.userErrors[0]} />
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
