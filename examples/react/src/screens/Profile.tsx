import type { ReactNode } from "react";
import { useParams } from "react-router";
import { useScreenQuery } from "../api/screen";
import { BlogCard } from "../blogs/BlogCard";
import { NO_MORE_POSTS } from "../blogs/BlogList";
import { graphql } from "../gql";
import type { AboutFragment } from "../gql/graphql";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { Pages } from "../ui/Pages";
import { About } from "../users/About";

const PROFILE = graphql(`
  query Profile($handle: String!) { user(handle: $handle) { ...About pinnedBlogs { ...Entry } } viewer { id lists { id name } } }
`);
const BLOGS = graphql(`
  query ProfileBlogs($id: ID!, $after: String) { user(id: $id) { id blogs(includeReposts: true, after: $after) { ...Blogs } } }
`);

export function Profile(): ReactNode {
  const handle = useParams().handle!;
  return (
    <>
      <Heading title={`@${handle}`} />
      <Loaded query={useScreenQuery(PROFILE, { handle })}>
        {({ user, viewer }) => !user ? <p className="end">Nobody has this handle.</p> : (
          <>
            <About user={user} lists={viewer?.lists ?? []} />
            {user.pinnedBlogs.map((blog) => <BlogCard key={blog.id} entry={blog} labels={["Pinned"]} />)}
            <Pages query={BLOGS} variables={{ id: user.id }} select={(data) => data.user?.blogs} empty={whyEmpty(user)} end={NO_MORE_POSTS}>
              {({ node }) => !node.isPinned && <BlogCard entry={node} />}
            </Pages>
          </>
        )}
      </Loaded>
    </>
  );
}

function whyEmpty(user: AboutFragment): string {
  if (user.viewerCanReadBlogs) return "No posts yet.";
  if (user.isSuspended) return "This account is suspended.";
  if (user.viewerIsBlocking) return "You have blocked this account.";
  return user.isPrivate ? "This account is private. Only approved followers see its posts." : "You cannot see this account's posts.";
}
