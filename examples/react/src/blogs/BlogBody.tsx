import type { ReactNode } from "react";
import { Link } from "react-router";
import { graphql } from "../gql";
import type { BlogBodyFragment } from "../gql/graphql";
import { Time } from "../ui/Time";
import { Person } from "../users/Person";
import { Media } from "./Media";
import { Poll } from "./Poll";
import { Text } from "./Text";

graphql(`
  fragment BlogBody on Blog {
    id title parts { ...Part } media { ...Medium } poll { ...Poll } createdAt editedAt isTakenDown takeDownReason
    author { ...Person viewerIsMuting }
  }
`);

/** Shows who wrote a post and what it says. */
export function BlogBody({ blog, menu }: { blog: BlogBodyFragment; menu?: ReactNode }): ReactNode {
  return (
    <>
      <header>
        <Person user={blog.author} />
        <Link className="when" to={`/posts/${blog.id}`}><Time at={blog.createdAt} />{blog.editedAt && " · edited"}</Link>
        {menu}
      </header>
      {blog.isTakenDown && <p className="warning">A moderator has taken this post down. <bdi>{blog.takeDownReason}</bdi></p>}
      {blog.title && <h2 dir="auto">{blog.title}</h2>}
      <Text parts={blog.parts} />
      <Media media={blog.media} />
      {blog.poll && <Poll blogId={blog.id} poll={blog.poll} isOwn={blog.author.isViewer} />}
    </>
  );
}
