import type { OperationVariables } from "@apollo/client";
import type { ReactNode } from "react";
import type { Source } from "../api/usePages";
import { graphql } from "../gql";
import type { BlogsFragment } from "../gql/graphql";
import { Pages } from "../ui/Pages";
import { BlogCard } from "./BlogCard";

graphql(`
  fragment Blogs on BlogConnection { edges { cursor node { ...Entry } } pageInfo { ...Page } }
`);

export const NO_MORE_POSTS = "There are no more posts.";

export function BlogList<Data, Variables extends OperationVariables>(props: Source<Data, Variables, BlogsFragment> & { empty: string }): ReactNode {
  return <Pages {...props} end={NO_MORE_POSTS}>{({ node }) => <BlogCard entry={node} />}</Pages>;
}
