import type { ReactNode } from "react";
import { useParams } from "react-router";
import { useScreenQuery } from "../api/screen";
import { graphql } from "../gql";
import type { GroupFragment } from "../gql/graphql";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";

const GROUP = graphql(`query Group($id: ID!) { group(id: $id) { ...Group } }`);

/** Reads the group that the address names. Its admins manage it, and so do moderators: only they are told its requestCount. */
export function WithGroup({ children }: { children: (group: GroupFragment, manages: boolean) => ReactNode }): ReactNode {
  return (
    <Loaded query={useScreenQuery(GROUP, { id: useParams().id! })}>
      {({ group }) => group ? children(group, group.requestCount !== null) : <Heading title="This group is not available" />}
    </Loaded>
  );
}
