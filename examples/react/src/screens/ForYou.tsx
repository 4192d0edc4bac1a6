import type { ReactNode } from "react";
import { BlogCard } from "../blogs/BlogCard";
import { NO_MORE_POSTS } from "../blogs/BlogList";
import { graphql } from "../gql";
import type { EntryFragment, RankReason } from "../gql/graphql";
import { Heading } from "../ui/Heading";
import { Pages } from "../ui/Pages";
import { Suggestions } from "../users/Suggestions";

const RANKED = graphql(`
  query Ranked($after: String) {
    rankedFeed(after: $after, includeGroups: true, includeTags: true) { edges { cursor reasons node { ...Entry } } pageInfo { ...Page } }
  }
`);

// A later server may add reasons, and one that is not listed here is not shown.
const REASONS: Partial<Record<RankReason, string>> = {
  RECENT: "Recent",
  POPULAR: "Popular",
  FAVORITE_AUTHOR: "An author you like",
  MUTUAL_FOLLOW: "Follows you back",
  LIKED_BY_FOLLOWING: "Liked by people you follow",
};

/** Reading this list again would shuffle it, so what the reader sends away is left out here instead. */
function isWanted({ viewerHasHidden, author }: EntryFragment): boolean {
  return !viewerHasHidden && !author.viewerIsMuting && !author.viewerIsBlocking;
}

export function ForYou(): ReactNode {
  return (
    <>
      <Heading title="For you" />
      <Suggestions />
      <Pages query={RANKED} select={(data) => data.rankedFeed} keepsOrder empty="Nobody has posted lately." end={NO_MORE_POSTS}>
        {({ node, reasons }) => isWanted(node) && <BlogCard entry={node} labels={reasons.flatMap((reason) => REASONS[reason] ?? []).slice(0, 3)} />}
      </Pages>
    </>
  );
}
