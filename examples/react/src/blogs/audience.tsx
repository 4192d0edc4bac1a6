import type { ReactNode } from "react";
import type { Audience, Commenters } from "../gql/graphql";

/** Names each audience. Whoever can read a post's group sees it, whatever its audience is. */
export function audiences(isInGroup: boolean): Record<Audience, string> {
  return isInGroup
    ? { EVERYONE: "For everyone", FOLLOWERS: "In the group, and for followers", MUTUALS: "In the group, and for mutuals", NOBODY: "Only in the group" }
    : { EVERYONE: "For everyone", FOLLOWERS: "For followers", MUTUALS: "For mutuals", NOBODY: "Only for me" };
}

export const IN_PUBLIC_GROUP = "Anyone can read what is posted in a public group.";

export const COMMENTERS: Record<Commenters, string> = {
  ANYONE: "Open comments",
  FOLLOWERS: "Followers comment",
  FOLLOWED: "People I follow comment",
  NOBODY: "No comments",
};

export function optionsOf(labels: Record<string, string>): ReactNode {
  return Object.entries(labels).map(([value, label]) => <option key={value} value={value}>{label}</option>);
}
