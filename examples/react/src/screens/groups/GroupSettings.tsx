import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { toast } from "sonner";
import { mutate } from "../../api/mutate";
import { graphql } from "../../gql";
import type { GroupFragment, UpdateGroupInput } from "../../gql/graphql";
import { WithGroup } from "../../groups/WithGroup";
import { AvatarEditor } from "../../ui/AvatarEditor";
import { Button } from "../../ui/Button";
import { Form } from "../../ui/Form";
import { Heading } from "../../ui/Heading";
import { ask } from "../../ui/Question";

const UPDATE = graphql(`
  mutation UpdateGroup($input: UpdateGroupInput!) { result: updateGroup(input: $input) { group { ...Group } userErrors { ...Refusal } } }
`);
const DELETE = graphql(`mutation DeleteGroup($id: ID!) { result: deleteGroup(input: { groupId: $id }) { userErrors { ...Refusal } } }`);

export function GroupSettings(): ReactNode {
  return <WithGroup>{(group, manages) => manages ? <Page group={group} /> : <Heading title="Only its admins can change a group" />}</WithGroup>;
}

function Page({ group }: { group: GroupFragment }): ReactNode {
  const navigate = useNavigate();
  const save = (changes: Omit<UpdateGroupInput, "groupId">): Promise<unknown> => mutate(UPDATE, { input: { ...changes, groupId: group.id } });
  const askToClose = (): void => ask({
    title: "Make this group private?",
    detail: "Only members will see its posts, and joining will need approval. It can never be public again.",
    action: "Make private",
    onSubmit: () => save({ isPrivate: true }),
  });
  const askToDelete = (): void => ask({
    title: "Delete this group?",
    detail: "Its members keep their posts. This cannot be undone.",
    action: "Delete",
    onSubmit: () => mutate(DELETE, { id: group.id }).then(() => navigate("/groups", { replace: true })),
  });
  return (
    <>
      <Heading title="Group settings"><Link className="button outline" to={`/groups/${group.id}`}>Open the group</Link></Heading>
      <section className="card">
        <AvatarEditor url={group.avatarUrl} name={group.name} save={save} />
        <Form action="Save" resets onSubmit={(_, edited) => save(edited).then(() => toast("The group is saved."))}>
          <label>Name <input name="name" defaultValue={group.name} required /></label>
          <label>Description <textarea name="description" dir="auto" defaultValue={group.description ?? ""} /></label>
        </Form>
      </section>
      <section className="card buttons">
        {!group.isPrivate && <Button action={askToClose}>Make private</Button>}
        <Button className="outline danger" action={askToDelete}>Delete group</Button>
      </section>
    </>
  );
}
