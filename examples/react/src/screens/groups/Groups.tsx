import { nanoid } from "nanoid";
import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { mutate } from "../../api/mutate";
import { graphql } from "../../gql";
import { GroupList } from "../../groups/GroupList";
import { Button } from "../../ui/Button";
import { Heading } from "../../ui/Heading";
import { ask } from "../../ui/Question";
import { useSettings } from "../../users/viewer";

const JOINED = graphql(`query JoinedGroups($after: String) { joinedGroups(after: $after) { ...Groups } }`);
const CREATE = graphql(`
  mutation CreateGroup($input: CreateGroupInput!) { result: createGroup(input: $input) { group { id } userErrors { ...Refusal } } }
`);

export function Groups(): ReactNode {
  const navigate = useNavigate();
  const askToCreate = (idempotencyKey: string): void => ask({
    title: "Create a group",
    detail: "You will be its first admin.",
    fields: (
      <>
        <label>Name <input name="name" required /></label>
        <label>Description <textarea name="description" dir="auto" /></label>
        <label className="check"><input name="isPrivate" type="checkbox" /> Private, for good: only members whom an admin approves see its posts</label>
      </>
    ),
    action: "Create",
    onSubmit: async ({ name, description, isPrivate }) => {
      const { group } = await mutate(CREATE, { input: { name, description: description || null, isPrivate: !!isPrivate, idempotencyKey } });
      await navigate(`/groups/${group?.id}`);
    },
  });
  return (
    <>
      <Heading title="Your groups">
        {useSettings().hasGroups && (
          <div className="buttons">
            <Link className="button outline" to="/search?tab=groups">Find groups</Link>
            <Button className="" action={() => askToCreate(nanoid())}>New group</Button>
          </div>
        )}
      </Heading>
      <GroupList query={JOINED} select={(data) => data.joinedGroups} empty="You are in no group." />
    </>
  );
}
