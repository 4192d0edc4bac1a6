import type { ReactNode } from "react";
import { mutate } from "../api/mutate";
import { Composer } from "../blogs/Composer";
import { useDraft } from "../blogs/drafts";
import { graphql } from "../gql";
import type { CommentFragment } from "../gql/graphql";

const CREATE = graphql(`
  mutation CreateComment($input: CreateCommentInput!) { result: createComment(input: $input) { comment { id } userErrors { ...Refusal } } }
`);

/** Writes a comment on a post, or a reply to a comment. */
export function CommentComposer({ blogId, replyTo, onSent }: { blogId: string; replyTo?: CommentFragment; onSent: (id: string) => unknown }): ReactNode {
  const editor = useDraft(replyTo ? `reply ${replyTo.id}` : `comment ${blogId}`);
  const { content, idempotencyKey } = editor.draft;
  const send = async (): Promise<string> => (await mutate(CREATE, { input: { content, idempotencyKey, blogId, replyToId: replyTo?.id } })).comment!.id;
  const words = replyTo ? { label: `Reply to @${replyTo.author?.handle}`, action: "Send reply" } : { label: "Write a comment", action: "Comment" };
  return <Composer editor={editor} {...words} autoFocus={!!replyTo} send={send} onSent={onSent} />;
}
