import { InMemoryCache } from "@apollo/client";
import { relayStylePagination } from "@apollo/client/utilities";

const whole = { merge: false }; // A list without pages replaces the cached one.

// Each list joins its pages. The arguments named here select a different list; the others select a page.
export const cache = new InMemoryCache({
  possibleTypes: { Node: ["User", "Blog", "Comment", "Notification", "Report", "Group", "UserList"] },
  typePolicies: {
    Query: {
      fields: {
        feed: relayStylePagination(["filter"]),
        rankedFeed: relayStylePagination(["includeGroups", "includeTags"]),
        hotBlogs: relayStylePagination(["period"]),
        taggedBlogs: relayStylePagination(["tag"]),
        searchBlogs: relayStylePagination(["query", "authorId"]),
        likedBlogs: relayStylePagination(),
        bookmarkedBlogs: relayStylePagination(),
        hiddenBlogs: relayStylePagination(),
        ownComments: relayStylePagination(),
        notifications: relayStylePagination(["kinds"]),
        searchUsers: relayStylePagination(["prefix", "includeNames"]),
        suggestedUsers: relayStylePagination(),
        commonFollows: relayStylePagination(["userId"]),
        searchGroups: relayStylePagination(["prefix"]),
        joinedGroups: relayStylePagination(["role"]),
        followRequests: relayStylePagination(),
        mutedUsers: relayStylePagination(),
        repostMutedUsers: relayStylePagination(),
        blockedUsers: relayStylePagination(),
        suspendedUsers: relayStylePagination(),
        reports: relayStylePagination(["settled", "kinds"]),
        trendingTags: whole,
      },
    },
    User: {
      fields: {
        blogs: relayStylePagination(["includeReposts"]),
        followers: relayStylePagination(),
        following: relayStylePagination(),
        mutualFollows: relayStylePagination(),
        knownFollowers: relayStylePagination(),
        lists: whole,
        viewerLists: whole,
        pinnedBlogs: whole,
      },
    },
    Blog: {
      fields: {
        comments: relayStylePagination(["order"]),
        likers: relayStylePagination(["order", "reaction"]),
        reposters: relayStylePagination(),
        parts: whole,
        media: whole,
        groups: whole,
        reactions: whole,
      },
    },
    Group: { fields: { members: relayStylePagination(["role"]), blogs: relayStylePagination() } },
    UserList: { fields: { members: relayStylePagination() } },
    Comment: { fields: { replies: relayStylePagination(), parts: whole } },
  },
});
