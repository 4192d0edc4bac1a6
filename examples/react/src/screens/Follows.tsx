import type { ReactNode } from "react";
import { useParams } from "react-router";
import { useScreenQuery } from "../api/screen";
import { graphql } from "../gql";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { UserList } from "../users/UserList";

const OWNER = graphql(`query Owner($handle: String!) { user(handle: $handle) { id isPrivate viewerCanReadBlogs } }`);
const FOLLOWERS = graphql(`query Followers($id: ID!, $after: String) { user(id: $id) { id followers(after: $after) { ...Users } } }`);
const FOLLOWING = graphql(`query Following($id: ID!, $after: String) { user(id: $id) { id following(after: $after) { ...Users } } }`);
const COMMON = graphql(`query Common($id: ID!, $after: String) { commonFollows(userId: $id, after: $after) { totalCount ...Users } }`);

const TITLES = { followers: "Followers of", following: "Followed by", common: "Followed by you and" };

export function Follows({ list }: { list: keyof typeof TITLES }): ReactNode {
  const handle = useParams().handle!;
  return (
    <>
      <Heading title={`${TITLES[list]} @${handle}`} />
      <Loaded query={useScreenQuery(OWNER, { handle })}>
        {({ user }) => {
          if (!user) return <p className="end">Nobody has this handle.</p>;
          const isClosed = user.isPrivate && !user.viewerCanReadBlogs;
          const shared = { variables: { id: user.id }, empty: isClosed ? "This list is private. Only approved followers see it." : "There is nobody to show." };
          if (list === "followers") return <UserList query={FOLLOWERS} select={(data) => data.user?.followers} {...shared} />;
          if (list === "following") return <UserList query={FOLLOWING} select={(data) => data.user?.following} {...shared} />;
          return <UserList query={COMMON} select={(data) => data.commonFollows} {...shared} />;
        }}
      </Loaded>
    </>
  );
}
