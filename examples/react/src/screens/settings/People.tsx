import type { ReactNode } from "react";
import { change } from "../../api/mutate";
import { graphql } from "../../gql";
import { Button } from "../../ui/Button";
import { Heading } from "../../ui/Heading";
import { UNMUTE, UNMUTE_REPOSTS } from "../../users/relations";
import { UserList } from "../../users/UserList";

const MUTED = graphql(`query Muted($after: String) { mutedUsers(after: $after) { ...Users } }`);
const MUTED_REPOSTS = graphql(`query MutedReposts($after: String) { repostMutedUsers(after: $after) { ...Users } }`);
const BLOCKED = graphql(`query Blocked($after: String) { blockedUsers(after: $after) { ...Users } }`);

export function Muted(): ReactNode {
  return (
    <>
      <Heading title="Muted users" />
      <UserList query={MUTED} select={(data) => data.mutedUsers} empty="You have muted nobody.">
        {({ id }) => <Button action={() => change(UNMUTE, { id })}>Unmute</Button>}
      </UserList>
    </>
  );
}

export function MutedReposts(): ReactNode {
  return (
    <>
      <Heading title="Muted reposts" />
      <UserList query={MUTED_REPOSTS} select={(data) => data.repostMutedUsers} empty="You have muted nobody's reposts.">
        {({ id }) => <Button action={() => change(UNMUTE_REPOSTS, { id })}>Unmute</Button>}
      </UserList>
    </>
  );
}

export function Blocked(): ReactNode {
  return (
    <>
      <Heading title="Blocked users" />
      <UserList query={BLOCKED} select={(data) => data.blockedUsers} empty="You have blocked nobody." />
    </>
  );
}
