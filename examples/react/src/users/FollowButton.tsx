import type { ReactNode } from "react";
import { change } from "../api/mutate";
import type { PersonFragment, RelationFragment } from "../gql/graphql";
import { Button } from "../ui/Button";
import { FOLLOW, UNBLOCK, UNFOLLOW } from "./relations";

export function FollowButton({ user }: { user: PersonFragment & RelationFragment }): ReactNode {
  if (user.isViewer) return null;
  const button = (label: string, mutation: typeof FOLLOW): ReactNode => (
    <Button className={mutation === FOLLOW ? "" : "outline"} action={() => change(mutation, { id: user.id })}>{label}</Button>
  );
  if (user.viewerIsBlocking) return button("Unblock", UNBLOCK);
  if (user.viewerIsFollowing) return button("Unfollow", UNFOLLOW);
  if (user.viewerHasRequestedFollow) return button("Withdraw request", UNFOLLOW);
  return button(user.isPrivate ? "Ask to follow" : "Follow", FOLLOW);
}
