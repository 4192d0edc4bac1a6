import { Heart, SmilePlus } from "lucide-react";
import type { ReactNode } from "react";
import { mutate } from "../api/mutate";
import { graphql } from "../gql";
import type { ReactionsFragment } from "../gql/graphql";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { useSettings } from "../users/viewer";

// A reaction is a like with a name, so a user has one or the other.
graphql(`
  fragment Reactions on Blog { id likeCount viewerHasLiked viewerReaction reactions { reaction count } }
  fragment ReactionChange on BlogPayload { blog { ...Reactions } userErrors { ...Refusal } }
`);

const LIKE = graphql(`
  mutation Like($id: ID!, $reaction: String) { result: likeBlog(input: { blogId: $id, reaction: $reaction }) { ...ReactionChange } }
`);
const UNLIKE = graphql(`mutation Unlike($id: ID!) { result: unlikeBlog(input: { blogId: $id }) { ...ReactionChange } }`);

// A server may have other names, which are then shown without a sign.
const SIGNS: Partial<Record<string, string>> = { like: "♥", love: "😍", laugh: "😂", wow: "😮", sad: "😢", angry: "😠" };

export function Reactions({ blog }: { blog: ReactionsFragment }): ReactNode {
  const { id, likeCount, viewerHasLiked: liked, viewerReaction } = blog;
  const { reactions: names } = useSettings();
  // The change shows at once, and is taken back if the server refuses it.
  const toggle = (): Promise<unknown> => {
    const expected = { ...blog, viewerHasLiked: !liked, viewerReaction: liked ? null : "like", likeCount: likeCount + (liked ? -1 : 1) };
    return mutate(liked ? UNLIKE : LIKE, { id }, { __typename: "BlogPayload", blog: expected, userErrors: [] });
  };
  const named = viewerReaction !== "like" && viewerReaction;
  return (
    <>
      <Button className="quiet like" aria-label={`Like, ${likeCount}`} aria-pressed={liked} action={toggle}><Heart /> {likeCount}</Button>
      {names.length > 1 && (
        <Menu label={named ? `React, now ${named}` : "React"} items={names.map((reaction) => [`${SIGNS[reaction] ?? ""} ${reaction}`, () => mutate(LIKE, { id, reaction })])}>
          {(named && SIGNS[named]) || <SmilePlus />}
        </Menu>
      )}
    </>
  );
}

/** Shows how many gave each reaction, unless all are plain likes. */
export function ReactionCounts({ blog: { reactions } }: { blog: ReactionsFragment }): ReactNode {
  if (reactions.every(({ reaction }) => reaction === "like")) return null;
  return reactions.map(({ reaction, count }) => <span key={reaction} role="img" aria-label={`${reaction}, ${count}`}>{SIGNS[reaction] ?? reaction} {count}</span>);
}
