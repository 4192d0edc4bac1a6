// The id of the second account in a database. In the demo it is @bakery.
const variables = JSON.stringify({ userId: "VXNlcjoy" }, null, 2);

/** @type {{query: string, variables?: string}[]} */
export const tabs = [
  {
    query: `# Run the tabs from left to right (Ctrl+Enter).
# This page keeps the token from logIn or
# signUp, and sends it with what you run next.
#
# This login exists under "make demo". On an
# empty database, use the last tab to sign up,
# then log in here as the first of the two.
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
    variables: JSON.stringify({ after: "" }, null, 2),
  },
  {
    query: `# For an empty database: two accounts, and a
# blog by the second.
mutation SignUp {
  first: signUp(input: { handle: "demo", password: "demo-password" }) {
    userErrors { code message }
  }
  second: signUp(input: { handle: "bakery", password: "demo-password" }) {
    userErrors { code message }
  }
  createBlog(input: { content: "Fresh rye at seven." }) {
    blog { author { id handle } }
  }
}
`,
  },
];
