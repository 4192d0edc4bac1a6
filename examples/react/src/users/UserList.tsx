import type { OperationVariables } from "@apollo/client";
import type { ReactNode } from "react";
import type { Source } from "../api/usePages";
import { graphql } from "../gql";
import type { UsersFragment } from "../gql/graphql";
import { Pages } from "../ui/Pages";
import { FollowButton } from "./FollowButton";
import { Person } from "./Person";

graphql(`
  fragment Users on UserConnection { edges { cursor node { ...Person ...Relation } } pageInfo { ...Page } }
`);

export type ListedUser = UsersFragment["edges"][number]["node"];

interface Props<Data, Variables> extends Source<Data, Variables, UsersFragment> {
  empty: string;
  /** Returns the controls beside a user. */
  children?: (user: ListedUser) => ReactNode;
}

export function UserList<Data, Variables extends OperationVariables>(props: Props<Data, Variables>): ReactNode {
  const { children: controls = (user) => <FollowButton user={user} /> } = props;
  return <Pages {...props} end="That is everyone.">{({ node }) => <div className="card row"><Person user={node} />{controls(node)}</div>}</Pages>;
}
