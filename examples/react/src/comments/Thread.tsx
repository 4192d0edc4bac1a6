import { useState, type ReactNode } from "react";
import { useSearchParams } from "react-router";
import { rereadScreen } from "../api/screen";
import { graphql } from "../gql";
import type { CommentFragment } from "../gql/graphql";
import { Pages } from "../ui/Pages";
import { useOpened } from "../ui/useOpened";
import { counted } from "../ui/words";
import { Comment } from "./Comment";
import { CommentComposer } from "./CommentComposer";

const REPLIES = graphql(`
  query Replies($id: ID!, $after: String) { node(id: $id) { id ... on Comment { replies(first: 20, after: $after) { ...Comments } } } }
  fragment Comments on CommentConnection { edges { cursor node { ...Comment } } pageInfo { ...Page } }
`);
const REPLIES_ON_A_PAGE = 20;

export interface CommentedBlog {
  id: string;
  viewerCanComment: boolean;
  author: { isViewer: boolean };
}

interface Props {
  blog: CommentedBlog;
  top: CommentFragment;
  /** The comment of this thread to which a link has led. It is shown even if it is far down among the replies. */
  linked?: CommentFragment;
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center" });
  element?.focus({ preventScroll: true });
}

/** Shows a top-level comment with its replies. */
export function Thread({ blog, top, linked }: Props): ReactNode {
  const [, setParameters] = useSearchParams();
  const [answering, setAnswering] = useState<CommentFragment>();
  const [wasOpened, setWasOpened] = useOpened(top.id);
  const isOpen = wasOpened || (!!linked && top.replyCount <= REPLIES_ON_A_PAGE);

  const show = (comment: CommentFragment): ReactNode => (
    <Comment
      comment={comment}
      onOwnPost={blog.author.isViewer}
      isLinked={comment.id === linked?.id}
      ref={comment.id === linked?.id && !wasOpened ? bringIntoView : undefined}
      onReply={blog.viewerCanComment ? () => setAnswering(comment) : undefined}
    />
  );
  const replies = isOpen ? (
    <Pages query={REPLIES} variables={{ id: top.id }} select={({ node }) => (node?.__typename === "Comment" ? node.replies : null)} empty={null} end={null}>
      {({ node }) => show(node)}
    </Pages>
  ) : (
    <>
      <button className="quiet more" onClick={() => setWasOpened(true)}>Show {counted(top.replyCount, "reply", "replies")}</button>
      {linked && linked.id !== top.id && show(linked)}
    </>
  );
  const showReply = async (id: string): Promise<void> => {
    setAnswering(undefined);
    await rereadScreen();
    setParameters({ comment: id }, { replace: true, preventScrollReset: true });
  };
  return (
    <div className="card">
      {show(top)}
      <div className="replies">
        {top.replyCount > 0 && replies}
        {answering && <CommentComposer key={answering.id} blogId={blog.id} replyTo={answering} onSent={showReply} />}
      </div>
    </div>
  );
}
