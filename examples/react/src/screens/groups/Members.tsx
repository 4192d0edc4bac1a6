import type { ReactNode } from "react";
import { change } from "../../api/mutate";
import { graphql } from "../../gql";
import type { GroupFragment, GroupRole, GroupRoleChange } from "../../gql/graphql";
import { WithGroup } from "../../groups/WithGroup";
import { Button } from "../../ui/Button";
import { Heading } from "../../ui/Heading";
import { Menu } from "../../ui/Menu";
import { useTabs } from "../../ui/Tabs";
import { UserList, type ListedUser } from "../../users/UserList";

const MEMBERS = graphql(`
  query Members($id: ID!, $role: GroupRole!, $after: String) { group(id: $id) { id members(role: $role, after: $after) { ...Users } } }
`);
const SET_ROLE = graphql(`mutation SetRole($input: SetGroupRoleInput!) { result: setGroupRole(input: $input) { userErrors { ...Refusal } } }`);

/** What an admin can do about a user of each role. The first is a button, and the rest are in a menu. */
const CHANGES: Record<GroupRole, [label: string, to: GroupRoleChange][]> = {
  MEMBER: [["Make admin", "ADMIN"], ["Remove", "NONE"], ["Ban", "BANNED"]],
  ADMIN: [["Make member", "MEMBER"]],
  REQUESTED: [["Approve", "MEMBER"], ["Reject", "NONE"], ["Ban", "BANNED"]],
  BANNED: [["Lift the ban", "NONE"]],
};

export function Members(): ReactNode {
  return <WithGroup>{(group, manages) => <Page group={group} manages={manages} />}</WithGroup>;
}

function Page({ group: { id, name }, manages }: { group: GroupFragment; manages: boolean }): ReactNode {
  const [role, tabs] = useTabs<GroupRole>({ MEMBER: "Members", ADMIN: "Admins", REQUESTED: manages && "Requests", BANNED: manages && "Banned" });
  const controls = (user: ListedUser): ReactNode => {
    const [[label, action], ...others] = CHANGES[role].map(([text, to]): [string, () => unknown] => [
      text,
      () => change(SET_ROLE, { input: { groupId: id, userId: user.id, role: to } }),
    ]);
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
