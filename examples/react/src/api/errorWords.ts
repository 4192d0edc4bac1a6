const password = "A password has 8 to 128 characters.";

/**
 * What the app says for each error code and input field. The server's own messages are
 * for programmers: they name fields, say "blog" for a post, and are always in English.
 */
export const WORDS: Partial<Record<string, Record<string, string>>> = {
  INVALID: {
    handle: "A handle has 1 to 32 letters from A to Z, digits or underscores.",
    password,
    newPassword: password,
    displayName: "A name has 1 to 64 characters.",
    bio: "A bio has at most 500 characters.",
    avatarUrl: "A picture's address starts with https://.",
    content: "The text is empty or too long.",
    audience: "This post was written for a private group, so it cannot be shown to more people.",
    media: "A post has at most 9 photos, each with a description of at most 1,500 characters.",
    poll: "A poll has 2 to 10 different options, each of at most 100 characters.",
    blogId: "This post no longer allows that.",
    name: "A name has 1 to 100 characters.",
    description: "A description has at most 2,000 characters.",
    reason: "A reason has 1 to 1,000 characters.",
    tag: "A tag has 1 to 100 characters, and no spaces.",
    word: "A muted word has up to 100 characters, with a letter, a digit or an emoji among them.",
    groupId: "A group needs an admin. Make another member an admin first.",
    userId: "That is not possible for this user. A group keeps its last admin, and a moderator cannot be suspended.",
    otherwise: "That is not possible.",
  },
  NOT_FOUND: {
    blogId: "This post is no longer available.",
    quoteOfId: "This post is no longer available.",
    commentId: "This comment is no longer available.",
    replyToId: "This comment is no longer available.",
    media: "A photo has expired. Remove it and add it again.",
    otherwise: "That is no longer there.",
  },
  NOT_ALLOWED: {
    blogId: "You cannot comment on this post.",
    groupIds: "Only members can post in this group.",
    otherwise: "You are not allowed to do that.",
  },
  LIMIT_REACHED: { otherwise: "The limit for that has been reached." },
  HANDLE_TAKEN: { otherwise: "Somebody else has that handle." },
  WRONG_CREDENTIALS: { password: "The password is wrong.", currentPassword: "The current password is wrong.", otherwise: "The handle or the password is wrong." },
  BLOCKED: { otherwise: "One of you has blocked the other." },
  BANNED_TERM: { otherwise: "The text has a word that is not allowed here." },
  BAD_USER_INPUT: { otherwise: "That is too long, or is not something that can be looked up." },
  FORBIDDEN: { otherwise: "You are not allowed to do that." },
  ACCOUNT_SUSPENDED: { otherwise: "Your account is suspended." },
  RATE_LIMITED: { otherwise: "That was too many in a short time. Try again later." },
  UNAVAILABLE: { otherwise: "The server is not answering." },
  // These are the app's own codes for the statuses of an upload.
  TOO_LARGE: { otherwise: "A picture has at most 20 MB and 50 megapixels." },
  NOT_A_PICTURE: { otherwise: "Choose a JPEG, PNG, GIF or WebP picture. Save a HEIC photo as JPEG first." },
  DAMAGED: { otherwise: "That picture is damaged." },
};
