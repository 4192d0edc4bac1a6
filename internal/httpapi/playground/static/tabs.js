/** @param {object} variables */
const json = (variables) => JSON.stringify(variables, null, 2);

// The ids of the second account and of the first blog in a database. In the demo, that account is @bakery.
const variables = json({ userId: "VXNlcjoy" });
const firstBlog = "QmxvZzox";

/** @type {{query: string, variables?: string}[]} */
export const tabs = [
  {
    query: `# Run the tabs from left to right (Ctrl+Enter).
# This page keeps the token from logIn or
# signUp, and sends it with what you run next.
#
# This login exists under "make demo". On an
# empty database, run the last tab first.
mutation LogIn {
  logIn(input: { handle: "demo", password: "demo-password" }) {
    token
    user { handle followingCount }
    userErrors { code message }
  }
}
`,
  },
  {
    query: `# Their old blogs are in your feed from the next
# read on. The query searchUsers finds more ids.
mutation Follow($userId: ID!) {
  followUser(input: { userId: $userId }) {
    user { handle followerCount viewerIsFollowing isMutual }
    userErrors { code message }
  }
}
`,
    variables,
  },
  {
    query: `# Whom do you both follow?
query CommonFollows($userId: ID!) {
  commonFollows(userId: $userId) {
    totalCount
    nodes { id handle displayName }
  }
}
`,
    variables,
  },
  {
    query: `mutation Post {
  createBlog(input: { content: "Hello from the playground." }) {
    blog { id content createdAt }
    userErrors { code message field }
  }
}
`,
  },
  {
    query: `# To scroll, copy endCursor into "after" in the
# Variables pane.
query Feed($after: String) {
  feed(first: 5, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes {
      content
      createdAt
      likeCount
      author { handle }
    }
  }
}
`,
    variables: json({ after: "" }),
  },
  {
    query: `# Scroll without a cursor: copy minTime and offset
# from the answer into the Variables pane. With
# offset 0, any date jumps to that date.
query Scroll($minTime: DateTime!, $offset: Int!) {
  feed(first: 5, scroll: { minTime: $minTime, offset: $offset }) {
    minTime
    offset
    nodes { content createdAt }
  }
}
`,
    variables: json({ minTime: "2100-01-01T00:00:00Z", offset: 0 }),
  },
  {
    query: `# The server finds mentions, hashtags and links.
mutation Comment($blogId: ID!) {
  createComment(input: { blogId: $blogId, content: "Have you seen this, @bakery? #hello" }) {
    comment {
      parts { kind text user { handle } }
      blog {
        content
        comments(first: 5) { nodes { content author { handle } } }
      }
    }
    userErrors { code message field }
  }
}
`,
    variables: json({ blogId: firstBlog }),
  },
  {
    query: `# Log in as bakery to see the follow and the
# mention from the earlier tabs.
query Notifications {
  viewer { unreadNotificationCount }
  notifications(first: 5) {
    nodes {
      kind
      isRead
      actorCount
      actors { handle }
      blog { content }
    }
  }
}
`,
  },
  {
    query: `# A private group shows its blogs and members only
# to members. The mutations joinGroup and createGroup
# take it from here; the second needs "groups" in
# FANLINE_FEATURES, as the demo has.
query Group($name: String!) {
  searchGroups(prefix: $name, first: 1) {
    nodes {
      id
      name
      isPrivate
      viewerRole
      members(first: 3) { totalCount nodes { handle } }
      blogs(first: 3) { nodes { content audience } }
    }
  }
}
`,
    variables: json({ name: "Saturday" }),
  },
  {
    query: `# Finds only what you may read. Put a phrase in
# quotes. It needs "search" in FANLINE_FEATURES, as
# the demo has.
query Search($words: String!) {
  searchBlogs(query: $words, first: 5) {
    nodes { content author { handle } }
  }
  trendingTags(first: 3) { tag authorCount }
}
`,
    variables: json({ words: "playground" }),
  },
  {
    query: `# Run this and stay on the tab. Then use the button
# that appears at the top of the page, or post as
# someone you follow from another window.
subscription Live {
  feedBlogAdded {
    node { content author { handle } }
  }
}
`,
  },
  {
    query: `# For an empty database: two accounts. The page
# signs in as the one whose token is selected.
mutation SignUp {
  demo: signUp(input: { handle: "demo", password: "demo-password" }) {
    token
    userErrors { code message }
  }
  bakery: signUp(input: { handle: "bakery", password: "demo-password" }) {
    userErrors { code message }
  }
}
`,
  },
];
