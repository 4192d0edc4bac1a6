import type { ReactNode } from "react";
import { change } from "../../api/mutate";
import { graphql } from "../../gql";
import { Button } from "../../ui/Button";
import { Heading } from "../../ui/Heading";
import { Pages } from "../../ui/Pages";
import { Prose } from "../../ui/Prose";
import { Person } from "../../users/Person";

const SUSPENDED = graphql(`
  query Suspended($after: String) { suspendedUsers(after: $after) { edges { cursor node { ...Person suspension { reason endsAt } } } pageInfo { ...Page } } }
`);
const LIFT = graphql(`mutation Lift($id: ID!) { result: unsuspendUser(input: { userId: $id }) { userErrors { ...Refusal } } }`);

export function SuspendedUsers(): ReactNode {
  return (
    <>
      <Heading title="Suspended users" />
      <Pages query={SUSPENDED} select={(data) => data.suspendedUsers} empty="Nobody is suspended." end="That is everyone.">
        {({ node: user }) => (
          <div className="card">
            <div className="row"><Person user={user} /><Button action={() => change(LIFT, { id: user.id })}>Lift</Button></div>
            <Prose text={user.suspension?.reason ?? ""} />
          </div>
        )}
      </Pages>
    </>
  );
}
