import type { ReactNode } from "react";
import { useAction } from "./actions";
import { Problem } from "./widgets";

export function FollowButton({ user }: { user: { id: string; viewerIsFollowing: boolean } }): ReactNode {
  const { onUser, problem } = useAction();
  const following = user.viewerIsFollowing;
  return (
    <>
      <button className={following ? "outline" : ""} onClick={() => onUser(following ? "unfollowUser" : "followUser", user.id)}>
        {following ? "Unfollow" : "Follow"}
      </button>
      <Problem error={problem} />
    </>
  );
}
