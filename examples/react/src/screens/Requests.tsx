import type { ReactNode } from "react";
import { toast } from "sonner";
import { change } from "../api/mutate";
import { graphql } from "../gql";
import { Button } from "../ui/Button";
import { Heading } from "../ui/Heading";
import { UserList, type ListedUser } from "../users/UserList";

const REQUESTS = graphql(`query Requests($after: String) { followRequests(after: $after) { ...Users } }`);
const APPROVE = graphql(`mutation Approve($id: ID!) { result: approveFollowRequest(input: { userId: $id }) { ...RelationChange } }`);
const REJECT = graphql(`mutation Reject($id: ID!) { result: rejectFollowRequest(input: { userId: $id }) { ...RelationChange } }`);

/** Says what is true afterwards. Another device may have answered first. */
async function answer(mutation: typeof APPROVE, { id, handle }: ListedUser): Promise<void> {
  const follows = (await change(mutation, { id })).user?.isFollowingViewer;
  if (follows && mutation === REJECT) toast(`@${handle} was approved already, and follows you. You can remove them on their profile.`);
  else toast(follows ? `@${handle} follows you now.` : `@${handle} does not follow you.`);
}

export function Requests(): ReactNode {
  return (
    <>
      <Heading title="Follow requests" />
      <UserList query={REQUESTS} select={(data) => data.followRequests} empty="Nobody is waiting.">
        {(user) => (
          <div className="buttons">
            <Button action={() => answer(REJECT, user)}>Reject</Button>
            <Button className="" action={() => answer(APPROVE, user)}>Approve</Button>
          </div>
        )}
      </UserList>
    </>
  );
}
