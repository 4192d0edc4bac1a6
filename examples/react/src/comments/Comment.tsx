import { Heart } from "lucide-react";
import type { ReactNode } from "react";
import { change, mutate } from "../api/mutate";
import { Text } from "../blogs/Text";
import { graphql } from "../gql";
import type { CommentFragment } from "../gql/graphql";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { ask } from "../ui/Question";
import { Time } from "../ui/Time";
import { Person } from "../users/Person";
import { askToReport } from "../users/relations";

graphql(`
  fragment Comment on Comment {
    id isRemoved isTakenDown content parts { ...Part } createdAt editedAt replyCount likeCount viewerHasLiked
    author { ...Person }
    replyToUser { id handle }
  }
  fragment CommentChange on CommentPayload { comment { ...Comment } userErrors { ...Refusal } }
`);

const LIKE = graphql(`mutation LikeComment($id: ID!) { result: likeComment(input: { commentId: $id }) { ...CommentChange } }`);
const UNLIKE = graphql(`mutation UnlikeComment($id: ID!) { result: unlikeComment(input: { commentId: $id }) { ...CommentChange } }`);
const EDIT = graphql(`
  mutation EditComment($id: ID!, $content: String!) { result: updateComment(input: { commentId: $id, content: $content }) { ...CommentChange } }
`);
const DELETE = graphql(`
  mutation DeleteComment($id: ID!) { result: deleteComment(input: { commentId: $id }) { userErrors { ...Refusal } } }
`);
const REPORT = graphql(`
  mutation ReportComment($id: ID!, $reason: String!) { result: reportComment(input: { commentId: $id, reason: $reason }) { userErrors { ...Refusal } } }
`);

export function askToDeleteComment(id: string): void {
  ask({ title: "Delete this comment?", detail: "Replies to it stay.", action: "Delete", onSubmit: () => change(DELETE, { id }) });
}

interface Props {
  comment: CommentFragment;
  /** A post's author may delete any comment on it. */
  onOwnPost: boolean;
  /** Marks the comment to which a link has led. */
  isLinked: boolean;
  ref?: (element: HTMLElement | null) => void;
  /** Is left out where the viewer cannot comment. */
  onReply?: () => void;
}

/** Shows a comment or a reply. */
export function Comment({ comment, onOwnPost, isLinked, ref, onReply }: Props): ReactNode {
  const { id, author, viewerHasLiked: liked } = comment;
  if (!author) return <p className="muted">This comment was removed.</p>;

  const edit = (): void => ask({
    title: "Edit your comment",
    detail: "It keeps its place.",
    fields: <textarea name="content" aria-label="Text" dir="auto" required defaultValue={comment.content} />,
    action: "Save",
    onSubmit: async (_, { content }) => content && mutate(EDIT, { id, content }),
  });
  return (
    <article ref={ref} className="comment" tabIndex={-1} aria-current={isLinked}>
      <header>
        <Person user={author} />
        <span className="when"><Time at={comment.createdAt} />{comment.editedAt && " · edited"}</span>
        <Menu
          label="More about this comment"
          items={[
            author.isViewer && ["Edit", edit],
            (author.isViewer || onOwnPost) && ["Delete", () => askToDeleteComment(id)],
            !author.isViewer && ["Report", () => askToReport("this comment", (reason) => mutate(REPORT, { id, reason }))],
          ]}
        />
      </header>
      {comment.isTakenDown && <p className="warning">A moderator has taken this comment down.</p>}
      {comment.replyToUser && <p className="muted small">To @{comment.replyToUser.handle}</p>}
      <Text parts={comment.parts} />
      <footer>
        <Button className="quiet like" aria-label={`Like, ${comment.likeCount}`} aria-pressed={liked} action={() => mutate(liked ? UNLIKE : LIKE, { id })}>
          <Heart /> {comment.likeCount}
        </Button>
        {onReply && <button className="quiet" onClick={onReply}>Reply</button>}
      </footer>
    </article>
  );
}
