import type { ReactNode } from "react";
import { toast } from "sonner";
import { client } from "../../api/client";
import { change } from "../../api/mutate";
import { rereadScreen } from "../../api/screen";
import { graphql } from "../../gql";
import type { GroupFragment, GroupRole, GroupRoleChange } from "../../gql/graphql";
import { WithGroup } from "../../groups/WithGroup";
import { Button } from "../../ui/Button";
import { Heading } from "../../ui/Heading";
import { Menu } from "../../ui/Menu";
import { ask } from "../../ui/Question";
import { useTabs } from "../../ui/Tabs";
import { UserList, type ListedUser } from "../../users/UserList";

const MEMBERS = graphql(`
  query Members($id: ID!, $role: GroupRole!, $after: String) { group(id: $id) { id members(role: $role, after: $after) { ...Users } } }
`);
const SET_ROLE = graphql(`mutation SetRole($input: SetGroupRoleInput!) { result: setGroupRole(input: $input) { userErrors { ...Refusal } } }`);

/** A change that has a warning is asked about first. */
type Change = [label: string, to: GroupRoleChange, warning?: string];

const BAN: Change = ["Ban", "BANNED", "They cannot join again until the ban is lifted."];

/** What an admin can do about a user of each role. The first is a button, and the rest are in a menu. */
const CHANGES: Record<GroupRole, Change[]> = {
  MEMBER: [["Make admin", "ADMIN", "They can then do all that you can."], ["Remove", "NONE", "Only they can join again."], BAN],
  ADMIN: [["Make member", "MEMBER", "Only another admin can undo this."]],
  REQUESTED: [["Approve", "MEMBER"], ["Reject", "NONE"], BAN],
  BANNED: [["Lift the ban", "NONE"]],
};

/** Looks first whether the user still has their role. Rejecting one whom another admin has approved would remove a member. */
async function setRole(id: string, user: ListedUser, role: GroupRole, to: GroupRoleChange): Promise<void> {
  await rereadScreen();
  const listed = client.readQuery({ query: MEMBERS, variables: { id, role } })?.group?.members.edges;
  if (listed?.some(({ node }) => node.id === user.id)) await change(SET_ROLE, { input: { groupId: id, userId: user.id, role: to } });
  else toast(`The role of @${user.handle} has changed meanwhile, so nothing was done.`);
}

export function Members(): ReactNode {
  return <WithGroup>{(group, manages) => <Page group={group} manages={manages} />}</WithGroup>;
}

function Page({ group: { id, name }, manages }: { group: GroupFragment; manages: boolean }): ReactNode {
  const [role, tabs] = useTabs<GroupRole>({ MEMBER: "Members", ADMIN: "Admins", REQUESTED: manages && "Requests", BANNED: manages && "Banned" });
  const controls = (user: ListedUser): ReactNode => {
    const [[label, action], ...others] = CHANGES[role].map(([text, to, detail]): [string, () => unknown] => {
      const onSubmit = (): Promise<void> => setRole(id, user, role, to);
      return [text, detail ? () => ask({ title: `${text}: @${user.handle}?`, detail, action: text, onSubmit }) : onSubmit];
    });
    return <div className="buttons"><Button action={action}>{label}</Button>{others.length > 0 && <Menu label={`More about @${user.handle}`} items={others} />}</div>;
  };
  return (
    <>
      <Heading title={name}>{tabs}</Heading>
      <UserList query={MEMBERS} variables={{ id, role }} select={(data) => data.group?.members} empty="There is nobody to show.">
        {manages ? controls : undefined}
      </UserList>
    </>
  );
}
