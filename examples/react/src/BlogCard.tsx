import { gql } from "@apollo/client";
import { useMutation } from "@apollo/client/react";
import type { ReactNode } from "react";
import { useAction } from "./actions";
import { Menu } from "./Menu";
import type { Blog } from "./types";
import { PersonLink, Problem } from "./widgets";

const LIKE = gql`
  mutation Like($id: ID!) { result: likeBlog(input: { blogId: $id }) { blog { id likeCount viewerHasLiked } } }
`;

const UNLIKE = gql`
  mutation Unlike($id: ID!) { result: unlikeBlog(input: { blogId: $id }) { blog { id likeCount viewerHasLiked } } }
`;

const when = new Intl.DateTimeFormat(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });

export function BlogCard({ blog, labels = [] }: { blog: Blog; labels?: string[] }): ReactNode {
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
  const { onBlog } = useAction();
  if (blog.viewerHasHidden) {
    return <p className="card end"><button className="quiet" onClick={() => onBlog("unhideBlog", id)}>Hidden. Undo</button></p>;
  }
  return (
    <article className="card">
      <header>
        <PersonLink person={blog.author} />
        <time className="muted" dateTime={blog.createdAt}>{when.format(new Date(blog.createdAt))}</time>
        {!blog.author.isViewer && <Menu blog={blog} />}
      </header>
      <p className="content">{blog.content}</p>
      <footer>
        <button className="quiet like" aria-label="Like" aria-pressed={liked} onClick={() => toggleLike()}>
          {liked ? "♥" : "♡"} {likeCount}
        </button>
        <p className="chips">{labels.slice(0, 3).map((label) => <span key={label}>{label}</span>)}</p>
      </footer>
      <Problem error={error} />
    </article>
  );
}
