import { toast } from "sonner";
import { change, offerUndo } from "../api/mutate";
import { graphql } from "../gql";
import type { PersonFragment } from "../gql/graphql";
import { ask } from "../ui/Question";

// A payload selects the fields that its mutation can change, so the cache updates each view of both users at once.
graphql(`
  fragment Relation on User {
    id viewerIsFollowing viewerHasRequestedFollow isFollowingViewer viewerIsMuting viewerIsMutingReposts viewerIsBlocking viewerCanReadBlogs
  }
  fragment RelationChange on RelationshipPayload {
    user { ...Relation followerCount followingCount }
    viewer { id followerCount followingCount }
    userErrors { ...Refusal }
  }
`);

export const FOLLOW = graphql(`mutation Follow($id: ID!) { result: followUser(input: { userId: $id }) { ...RelationChange } }`);
export const UNFOLLOW = graphql(`mutation Unfollow($id: ID!) { result: unfollowUser(input: { userId: $id }) { ...RelationChange } }`);
export const REMOVE_FOLLOWER = graphql(`mutation RemoveFollower($id: ID!) { result: removeFollower(input: { userId: $id }) { ...RelationChange } }`);
const MUTE = graphql(`mutation Mute($id: ID!) { result: muteUser(input: { userId: $id }) { ...RelationChange } }`);
export const UNMUTE = graphql(`mutation Unmute($id: ID!) { result: unmuteUser(input: { userId: $id }) { ...RelationChange } }`);
export const MUTE_REPOSTS = graphql(`mutation MuteReposts($id: ID!) { result: muteReposts(input: { userId: $id }) { ...RelationChange } }`);
export const UNMUTE_REPOSTS = graphql(`mutation UnmuteReposts($id: ID!) { result: unmuteReposts(input: { userId: $id }) { ...RelationChange } }`);
export const UNBLOCK = graphql(`mutation Unblock($id: ID!) { result: unblockUser(input: { userId: $id }) { ...RelationChange } }`);
const BLOCK = graphql(`mutation Block($id: ID!) { result: blockUser(input: { userId: $id }) { ...RelationChange } }`);
export const ADD_TO_LIST = graphql(`
  mutation AddToList($id: ID!, $listId: ID!) { result: addToList(input: { userId: $id, listId: $listId }) { userErrors { ...Refusal } } }
`);
export const REMOVE_FROM_LIST = graphql(`
  mutation RemoveFromList($id: ID!, $listId: ID!) { result: removeFromList(input: { userId: $id, listId: $listId }) { userErrors { ...Refusal } } }
`);

export async function mute({ id, handle }: PersonFragment): Promise<void> {
  await change(MUTE, { id });
  offerUndo(`You muted @${handle}.`, () => change(UNMUTE, { id }));
}

export function askToBlock({ id, handle }: PersonFragment): void {
  ask({
    title: `Block @${handle}?`,
    detail: "Neither of you will see the other's posts. Follows between you end, and do not come back if you unblock.",
    action: "Block",
    onSubmit: () => change(BLOCK, { id }).then(() => offerUndo(`You blocked @${handle}.`, () => change(UNBLOCK, { id }))),
  });
}

/** Asks for the reason to report a post, a comment, a user or a group. */
export function askToReport(what: string, send: (reason: string) => Promise<unknown>): void {
  ask({
    title: `Report ${what}`,
    detail: "Only moderators see your report.",
    fields: <label>What is wrong? <textarea name="reason" required /></label>,
    action: "Report",
    onSubmit: ({ reason }) => send(reason).then(() => toast("Thank you. A moderator will look at it.")),
  });
}
