import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { graphql } from "../gql";
import type { PersonFragment } from "../gql/graphql";
import { Avatar } from "../ui/Avatar";

graphql(`
  fragment Person on User { id handle displayName avatarUrl isPrivate isViewer }
`);

export function Person({ user }: { user: PersonFragment }): ReactNode {
  return (
    <Link className="person" to={`/users/${user.handle}`}>
      <Avatar url={user.avatarUrl} name={user.displayName} />
      <span>
        <b><bdi>{user.displayName}</bdi> {user.isPrivate && <Lock size={13} role="img" aria-label="private" />}</b>
        <span className="muted handle">@{user.handle}</span>
      </span>
    </Link>
  );
}
