import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { change, mutate } from "../../api/mutate";
import { useScreenQuery } from "../../api/screen";
import { Feed } from "../../blogs/Feed";
import { graphql } from "../../gql";
import { Button } from "../../ui/Button";
import { Heading } from "../../ui/Heading";
import { Loaded } from "../../ui/Loaded";
import { Menu } from "../../ui/Menu";
import { ask } from "../../ui/Question";
import { useTabs } from "../../ui/Tabs";
import { REMOVE_FROM_LIST } from "../../users/relations";
import { UserList } from "../../users/UserList";

const LIST = graphql(`query List($id: ID!) { node(id: $id) { id ... on UserList { name } } }`);
const PEOPLE = graphql(`query ListPeople($id: ID!, $after: String) { node(id: $id) { id ... on UserList { members(after: $after) { ...Users } } } }`);
const RENAME = graphql(`
  mutation RenameList($id: ID!, $name: String!) { result: updateList(input: { listId: $id, name: $name }) { list { id name } userErrors { ...Refusal } } }
`);
const DELETE = graphql(`mutation DeleteList($id: ID!) { result: deleteList(input: { listId: $id }) { userErrors { ...Refusal } } }`);

export function List(): ReactNode {
  return (
    <Loaded query={useScreenQuery(LIST, { id: useParams().id! })}>
      {({ node }) => node?.__typename === "UserList" ? <Page {...node} /> : <Heading title="This list is not available" />}
    </Loaded>
  );
}

function Page({ id, name }: { id: string; name: string }): ReactNode {
  const [tab, tabs] = useTabs({ posts: "Posts", people: "People" });
  const navigate = useNavigate();
  const askToRename = (): void => ask({
    title: "Rename this list",
    detail: "Only you see its name.",
    fields: <label>Name <input name="name" defaultValue={name} required /></label>,
    action: "Save",
    onSubmit: async (_, edited) => edited.name && mutate(RENAME, { id, name: edited.name }),
  });
  const askToDelete = (): void => ask({
    title: "Delete this list?",
    detail: "Whom you follow stays the same.",
    action: "Delete",
    onSubmit: () => mutate(DELETE, { id }).then(() => navigate("/lists", { replace: true })),
  });
  return (
    <>
      <Heading title={name}>
        <div className="buttons">{tabs}<Menu label="More about this list" items={[["Rename", askToRename], ["Delete", askToDelete]]} /></div>
      </Heading>
      {tab === "posts" ? <Feed filter={{ listId: id, includeReposts: true }} empty="No posts yet. Add people from the menu of their profile." /> : (
        <UserList query={PEOPLE} variables={{ id }} select={({ node }) => (node?.__typename === "UserList" ? node.members : null)} empty="Nobody is on this list.">
          {(user) => <Button action={() => change(REMOVE_FROM_LIST, { id: user.id, listId: id })}>Remove</Button>}
        </UserList>
      )}
    </>
  );
}
