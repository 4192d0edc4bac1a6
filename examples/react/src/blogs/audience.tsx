import type { ReactNode } from "react";
import type { Audience, Commenters } from "../gql/graphql";

/** Names each audience. A post's groups see it whatever its audience is. */
export function audiences(isInGroup: boolean): Record<Audience, string> {
  return { EVERYONE: "For everyone", FOLLOWERS: "For followers", MUTUALS: "For mutuals", NOBODY: isInGroup ? "Only in the group" : "Only for me" };
}

export const COMMENTERS: Record<Commenters, string> = {
  ANYONE: "Open comments",
  FOLLOWERS: "Followers comment",
  FOLLOWED: "People I follow comment",
  NOBODY: "No comments",
};

export function optionsOf(labels: Record<string, string>): ReactNode {
  return Object.entries(labels).map(([value, label]) => <option key={value} value={value}>{label}</option>);
}
