import type { ReactNode } from "react";
import { BlogList } from "../blogs/BlogList";
import { graphql } from "../gql";
import { Heading } from "../ui/Heading";

const BOOKMARKS = graphql(`query Bookmarks($after: String) { bookmarkedBlogs(after: $after) { ...Blogs } }`);
const HIDDEN = graphql(`query Hidden($after: String) { hiddenBlogs(after: $after) { ...Blogs } }`);

export function Bookmarks(): ReactNode {
  return (
    <>
      <Heading title="Bookmarks" />
      <BlogList query={BOOKMARKS} select={(data) => data.bookmarkedBlogs} empty="Posts that you bookmark appear here. Nobody else sees them." />
    </>
  );
}

export function Hidden(): ReactNode {
  return (
    <>
      <Heading title="Hidden posts" />
      <BlogList query={HIDDEN} select={(data) => data.hiddenBlogs} empty="You have hidden no post." />
    </>
  );
}
