import { gql } from "@apollo/client";
import { useMutation } from "@apollo/client/react";
import type { ReactNode } from "react";
import type { Blog } from "./types";
import { PersonLink, Problem } from "./widgets";

const LIKE = gql`
  mutation Like($id: ID!) { result: likeBlog(input: { blogId: $id }) { blog { id likeCount viewerHasLiked } } }
`;

const UNLIKE = gql`
  mutation Unlike($id: ID!) { result: unlikeBlog(input: { blogId: $id }) { blog { id likeCount viewerHasLiked } } }
`;

const when = new Intl.DateTimeFormat(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });

export function BlogCard({ blog }: { blog: Blog }): ReactNode {
  const { id, likeCount, viewerHasLiked: liked } = blog;
  const [toggleLike, { error }] = useMutation(liked ? UNLIKE : LIKE, {
    variables: { id },
    optimisticResponse: {
      result: {
        __typename: "BlogPayload",
        blog: { __typename: "Blog", id, viewerHasLiked: !liked, likeCount: likeCount + (liked ? -1 : 1) },
      },
    },
  });
  return (
    <article className="card">
      <header>
        <PersonLink person={blog.author} />
        <time className="muted" dateTime={blog.createdAt}>{when.format(new Date(blog.createdAt))}</time>
      </header>
      <p className="content">{blog.content}</p>
      <footer>
        <button className="quiet like" aria-label="Like" aria-pressed={liked} onClick={() => toggleLike()}>
          {liked ? "♥" : "♡"} {likeCount}
        </button>
      </footer>
      <Problem error={error} />
    </article>
  );
}
