import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import { rereadScreen, useScreenQuery } from "../api/screen";
import { graphql } from "../gql";
import { Loaded } from "../ui/Loaded";
import { Pages } from "../ui/Pages";
import { CommentComposer } from "./CommentComposer";
import { Thread, type CommentedBlog } from "./Thread";

const COMMENTS = graphql(`
  query Comments($id: ID!, $after: String) { blog(id: $id) { id comments(order: NEWEST_FIRST, after: $after) { ...Comments } } }
`);
const LINKED = graphql(`query Linked($id: ID!) { node(id: $id) { id ... on Comment { ...Comment blog { id } parent { ...Comment } } } }`);

export function pathOfComment(blogId: string, commentId: string): string {
  return `/posts/${blogId}?${new URLSearchParams({ comment: commentId })}`;
}

/** Shows a post's comments. If the address names one, its thread comes first, wherever it is in the list. */
export function Comments({ blog }: { blog: CommentedBlog }): ReactNode {
  const linkedId = useSearchParams()[0].get("comment");
  return (
    <>
      {blog.viewerCanComment
        ? <div className="card"><CommentComposer blogId={blog.id} onSent={rereadScreen} /></div>
        : <p className="end">The author has limited who can comment.</p>}
      {linkedId ? <LinkedFirst key={linkedId} blog={blog} id={linkedId} /> : <Threads blog={blog} />}
    </>
  );
}

function LinkedFirst({ blog, id }: { blog: CommentedBlog; id: string }): ReactNode {
  return (
    <Loaded query={useScreenQuery(LINKED, { id })}>
      {({ node }) => {
        const linked = node?.__typename === "Comment" && node.blog?.id === blog.id ? node : undefined;
        const top = linked?.parent ?? linked;
        return (
          <>
            {top ? <Thread blog={blog} top={top} linked={linked} /> : <p className="end">That comment is no longer available.</p>}
            <Threads blog={blog} exceptId={top?.id} />
          </>
        );
      }}
    </Loaded>
  );
}

function Threads({ blog, exceptId }: { blog: CommentedBlog; exceptId?: string }): ReactNode {
  return (
    <Pages query={COMMENTS} variables={{ id: blog.id }} select={(data) => data.blog?.comments} empty="No comments yet." end="There are no more comments.">
      {({ node }) => node.id !== exceptId && <Thread blog={blog} top={node} />}
    </Pages>
  );
}
