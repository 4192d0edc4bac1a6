import type { OperationVariables } from "@apollo/client";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Source } from "../api/usePages";
import { graphql } from "../gql";
import type { GroupFragment, GroupsFragment } from "../gql/graphql";
import { Avatar } from "../ui/Avatar";
import { Pages } from "../ui/Pages";
import { counted } from "../ui/words";

graphql(`
  fragment Group on Group { id name description avatarUrl isPrivate memberCount requestCount viewerRole }
  fragment Groups on GroupConnection { edges { cursor node { ...Group } } pageInfo { ...Page } }
`);

export function summaryOf({ isPrivate, memberCount }: GroupFragment): string {
  return `${isPrivate ? "Private" : "Public"} · ${counted(memberCount, "member")}`;
}

export function GroupList<Data, Variables extends OperationVariables>(props: Source<Data, Variables, GroupsFragment> & { empty: ReactNode }): ReactNode {
  return (
    <Pages {...props} end="There are no more groups.">
      {({ node: group }) => (
        <Link className="card summary" to={`/groups/${group.id}`}>
          <Avatar url={group.avatarUrl} name={group.name} />
          <div>
            <b><bdi>{group.name}</bdi></b>
            <p className="muted small">{summaryOf(group)}</p>
          </div>
          {!!group.requestCount && <b className="unread small">{counted(group.requestCount, "request")}</b>}
        </Link>
      )}
    </Pages>
  );
}
