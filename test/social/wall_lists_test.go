//go:build slow

package social_test

import (
	"slices"
	"time"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// This file says how to build a wall in front of each list. wall_test.go builds them and reads the lists.

// The reasons that hide an author's blogs and comments alike.
var authorReasons = []reason{
	{"suspended", func(s *wallScene, author *harness.Client, _ []string) { s.Suspend(author, 0) }},
	{"blocked", func(s *wallScene, author *harness.Client, _ []string) { s.reader.ToUsers("blockUser", author) }},
	{"blocking", func(s *wallScene, author *harness.Client, _ []string) { author.ToUsers("blockUser", s.reader) }},
	{"left", func(_ *wallScene, author *harness.Client, _ []string) { author.MustMutate("deleteAccount", vars{}, "") }},
}

var unreadableBlogs = append(slices.Clone(authorReasons),
	reason{"private", func(s *wallScene, author *harness.Client, _ []string) {
		s.reader.ToUsers("unfollowUser", author)
		author.SetPrivate(true)
	}},
	reason{"forfollowers", func(s *wallScene, author *harness.Client, ids []string) {
		s.reader.ToUsers("unfollowUser", author)
		author.SetAudience("FOLLOWERS", ids...)
	}},
	reason{"formutuals", func(s *wallScene, author *harness.Client, ids []string) {
		author.ToUsers("unfollowUser", s.reader)
		author.SetAudience("MUTUALS", ids...)
	}},
	reason{"fornobody", func(_ *wallScene, author *harness.Client, ids []string) {
		author.SetAudience("NOBODY", ids...)
	}},
	reason{"takendown", func(s *wallScene, _ *harness.Client, ids []string) {
		s.Backend().ToBlogs("takeDownBlog", ids...)
	}},
	reason{"deleted", func(_ *wallScene, author *harness.Client, ids []string) {
		author.ToBlogs("deleteBlog", ids...)
	}},
)

var unreadableComments = append(slices.Clone(authorReasons),
	reason{"takendown", func(s *wallScene, _ *harness.Client, ids []string) {
		s.Backend().ToComments("takeDownComment", ids...)
	}},
	reason{"deleted", func(_ *wallScene, author *harness.Client, ids []string) {
		author.ToComments("deleteComment", ids...)
	}},
)

// These reasons keep readable rows out of some lists.
var (
	muted = reason{"muted", func(s *wallScene, author *harness.Client, _ []string) {
		s.reader.ToUsers("muteUser", author)
	}}
	hidden = reason{"hidden", func(s *wallScene, _ *harness.Client, ids []string) {
		s.reader.ToBlogs("hideBlog", ids...)
	}}
	unfollowed = reason{"unfollowed", func(s *wallScene, author *harness.Client, _ []string) {
		s.reader.ToUsers("unfollowUser", author)
	}}
	notMutual = reason{"notmutual", func(s *wallScene, author *harness.Client, _ []string) {
		author.ToUsers("unfollowUser", s.reader)
	}}
	// A repost is left out if its original is in the feed shortly before it.
	repeated = reason{"repeated", func(s *wallScene, author *harness.Client, _ []string) { s.reader.Follow(author) }}

	unmentionedInBlog = reason{"edited", func(_ *wallScene, author *harness.Client, ids []string) {
		for _, id := range ids {
			author.MustMutate("updateBlog", vars{"blogId": id, "content": largeText[1:]}, "")
		}
	}}
	reworded = reason{"reworded", func(_ *wallScene, author *harness.Client, ids []string) {
		for _, id := range ids {
			author.MustMutate("updateBlog", vars{"blogId": id, "content": "@reader_" + largeText[8:]}, "")
		}
	}}
	unmentionedInComment = reason{"edited", func(_ *wallScene, author *harness.Client, ids []string) {
		for _, id := range ids {
			author.MustMutate("updateComment", vars{"commentId": id, "content": largeText[1:]}, "")
		}
	}}
)

func with(reasons []reason, more ...reason) []reason { return slices.Concat(reasons, more) }

// onlyInGroup leaves a blog readable, but only a list that asks for its group may hold it.
var onlyInGroup = reason{"onlyingroup", func(_ *wallScene, author *harness.Client, ids []string) {
	group := author.CreateGroup("elsewhere", false)
	for _, id := range ids {
		author.MustMutate("updateBlog", vars{"blogId": id, "audience": "NOBODY", "groupIds": words(group)}, "")
	}
}}

var unwantedBlogs = with(unreadableBlogs, muted, hidden, onlyInGroup)

// unwantedInGroup has no reason that rests on the audience, since the group admits the reader.
var unwantedInGroup = with(only("suspended blocked blocking left takendown deleted", unreadableBlogs), muted, hidden,
	reason{"takenout", func(s *wallScene, _ *harness.Client, ids []string) { s.friend.TakeOut(s.group, ids...) }},
	reason{"withdrawn", func(_ *wallScene, author *harness.Client, ids []string) {
		for _, id := range ids {
			author.SetGroups(id)
		}
	}},
)

// withMutedWord has the one reason for which the text of a row is read. It has walls of its own,
// since a reader who has muted a word takes another path through every list.
var withMutedWord = []reason{
	{"mutedword", func(s *wallScene, author *harness.Client, ids []string) {
		s.reader.MustMutate("muteWord", vars{"word": "finale"}, "")
		for _, id := range ids {
			author.MustMutate("updateBlog", vars{"blogId": id, "title": "finale"}, "")
		}
	}},
	muted, hidden,
}

// only returns the reasons that have one of the names.
func only(names string, reasons []reason) []reason {
	return slices.DeleteFunc(slices.Clone(reasons), func(r reason) bool { return !has(names, r.name) })
}

// The ways to put an author's rows into a list.

func byAnyone(s *wallScene, author *harness.Client, texts []string) []string {
	return s.upsert(author, texts)
}

func byMutuals(s *wallScene, author *harness.Client, texts []string) []string {
	s.reader.Follow(author)
	author.Follow(s.reader)
	return s.upsert(author, texts)
}

func byFollowedTag(s *wallScene, author *harness.Client, texts []string) []string {
	s.reader.MustMutate("followTag", vars{"tag": "wall"}, "")
	return s.upsert(author, texts)
}

func byListMembers(s *wallScene, author *harness.Client, texts []string) []string {
	if s.list == "" {
		s.list = listOf(s.reader)
	}
	s.reader.MustMutate("addToList", vars{"listId": s.list, "userId": author.ID}, "")
	return s.upsert(author, texts)
}

// inGroup posts to a private group of which the friend is the admin and the reader is a member.
func inGroup(s *wallScene, author *harness.Client, texts []string) []string {
	if s.group == "" {
		s.group = s.friend.CreateGroup("club", true)
		s.Backend().SetRole(s.group, "MEMBER", s.reader)
	}
	s.Backend().SetRole(s.group, "MEMBER", author)
	return lists.Map(texts, func(text string) string { return author.PostFor("NOBODY", text, s.group) })
}

// byFriend has the friend write every row, for the walls that one author's audiences make on their profile.
func byFriend(s *wallScene, _ *harness.Client, texts []string) []string {
	return s.upsert(s.friend, texts)
}

// narrowedByFriend is the reason that goes with byFriend.
func narrowedByFriend(audience string) reason {
	return reason{audience, func(s *wallScene, _ *harness.Client, ids []string) {
		s.reader.ToUsers("unfollowUser", s.friend)
		s.friend.SetAudience(audience, ids...)
	}}
}

// repostAll has the friend repost every blog, so that all reposts are newer than all originals.
func repostAll(s *wallScene) {
	s.Advance(time.Second)
	for _, id := range s.ids {
		s.friend.Repost(id)
	}
}

// markedWith has the reader run a mutation such as likeBlog on each blog.
func markedWith(mutation string) func(*wallScene, *harness.Client, []string) []string {
	return func(s *wallScene, author *harness.Client, texts []string) []string {
		ids := s.upsert(author, texts)
		s.reader.ToBlogs(mutation, ids...)
		return ids
	}
}

func asMentions(_ *wallScene, author *harness.Client, texts []string) []string {
	return lists.Map(texts, author.Post)
}

func asComments(s *wallScene, author *harness.Client, texts []string) []string {
	if s.blog == "" {
		s.blog = s.friend.Post("discussed")
	}
	return lists.Map(texts, func(text string) string { return author.Comment(s.blog, text) })
}

func asReplies(s *wallScene, author *harness.Client, texts []string) []string {
	if s.blog == "" {
		s.blog = s.friend.Post("discussed")
		s.comment = s.friend.Comment(s.blog, "answered")
	}
	return lists.Map(texts, func(text string) string { return author.Comment(s.blog, text, s.comment) })
}

// fillInbox leaves all the blogs in the reader's inbox.
func fillInbox(s *wallScene) {
	s.Deliver()
	s.reader.Must("{ feed(first: 1) { offset } }")
}

// storeRanking ranks all the blogs, and keeps the cursor of the best one, which a like puts in the wall.
func storeRanking(s *wallScene) {
	s.friend.ToBlogs("likeBlog", s.ids[0])
	s.cursor = s.reader.Must("{ rankedFeed(first: 1) { pageInfo { endCursor } } }").Get("pageInfo.endCursor").Str
}

const (
	ofNodes     = " { nodes { text: content } }"
	ofOriginals = " { nodes { repostOf { text: content } } }"
)

// walls has, for each list of blogs, comments or notifications in the schema, a wall for each way to read it.
var walls = map[string]map[string]wall{
	"Query.feed": {
		"plain": {write: byMutuals, reasons: with(unwantedBlogs, unfollowed), query: "feed(first: $size)" + ofNodes},
		"inbox": {
			write: byMutuals, before: fillInbox, query: "feed(first: $size)" + ofNodes,
			// The other reasons make the inbox be rebuilt.
			reasons: only("suspended takendown deleted hidden formutuals fornobody onlyingroup", unwantedBlogs),
		},
		"upwards": {write: byMutuals, reasons: unwantedBlogs, order: oldestFirst, query: "feed(last: $size)" + ofNodes},
		"mutuals": {
			write: byMutuals, reasons: with(unwantedBlogs, notMutual),
			query: "feed(first: $size, filter: {mutualsOnly: true})" + ofNodes,
		},
		"reposts": {
			write: byAnyone, before: repostAll, reasons: with(unwantedBlogs, repeated),
			query: "feed(first: $size, filter: {includeReposts: true})" + ofOriginals,
		},
		"reposts upwards": {
			write: byAnyone, before: repostAll, reasons: unwantedBlogs, order: oldestFirst,
			query: "feed(last: $size, filter: {includeReposts: true})" + ofOriginals,
		},
		"with groups": {
			write: inGroup, reasons: unwantedInGroup,
			query: "feed(first: $size, filter: {includeGroups: true})" + ofNodes,
		},
		"with groups upwards": {
			write: inGroup, reasons: unwantedInGroup, order: oldestFirst,
			query: "feed(last: $size, filter: {includeGroups: true})" + ofNodes,
		},
		"with tags": {
			write: byFollowedTag, reasons: unwantedBlogs,
			query: "feed(first: $size, filter: {includeTags: true})" + ofNodes,
		},
		"one tag": {
			write: byMutuals, reasons: with(unwantedBlogs, unfollowed),
			query: `feed(first: $size, filter: {tag: "wall"})` + ofNodes,
		},
		"list": {
			write: byListMembers, reasons: unwantedBlogs,
			query: `feed(first: $size, filter: {listId: "$list"})` + ofNodes,
		},
		"muted words": {write: byMutuals, reasons: withMutedWord, query: "feed(first: $size)" + ofNodes},
		"muted words upwards": {
			write: byMutuals, reasons: withMutedWord, order: oldestFirst, query: "feed(last: $size)" + ofNodes,
		},
		"muted words in reposts": {
			write: byAnyone, before: repostAll, reasons: withMutedWord,
			query: "feed(first: $size, filter: {includeReposts: true})" + ofOriginals,
		},
		"one group": {
			write: inGroup, reasons: unwantedInGroup,
			query: `feed(first: $size, filter: {groupId: "$group"})` + ofNodes,
		},
	},
	"Group.blogs": {
		"muted words": {
			write: inGroup, reasons: withMutedWord, query: `group(id: "$group") { blogs(first: $size)` + ofNodes + "}",
		},
		"plain": {
			write: inGroup, reasons: unwantedInGroup,
			query: `group(id: "$group") { blogs(first: $size)` + ofNodes + "}",
		},
	},
	"Query.rankedFeed": {
		"from the feed": {
			write: byMutuals, reasons: unwantedBlogs, order: unordered, query: "rankedFeed(first: $size)" + ofNodes,
		},
		"from hot blogs": {
			write: byAnyone, reasons: unwantedBlogs, order: unordered, query: "rankedFeed(first: $size)" + ofNodes,
		},
		"muted words": {
			write: byMutuals, reasons: withMutedWord, order: unordered, query: "rankedFeed(first: $size)" + ofNodes,
		},
		"stored": {
			write: byMutuals, before: storeRanking, reasons: with(unwantedBlogs, unfollowed), order: unordered,
			query: `rankedFeed(first: $size, after: "$cursor")` + ofNodes,
		},
	},
	"Query.hotBlogs": {
		"muted words": {write: byAnyone, reasons: withMutedWord, query: "hotBlogs(first: $size)" + ofNodes},

		"week": {write: byAnyone, reasons: unwantedBlogs, query: "hotBlogs(first: $size)" + ofNodes},
		"ever": {write: byAnyone, reasons: unwantedBlogs, query: "hotBlogs(first: $size, period: ALL_TIME)" + ofNodes},
	},
	"Query.taggedBlogs": {
		"muted words": {
			write: byAnyone, reasons: withMutedWord, query: `taggedBlogs(tag: "wall", first: $size)` + ofNodes,
		},
		"plain": {write: byAnyone, reasons: unwantedBlogs, query: `taggedBlogs(tag: "wall", first: $size)` + ofNodes},
	},
	"Query.searchBlogs": {
		"muted words": {
			write: byAnyone, reasons: withMutedWord, query: `searchBlogs(query: "reader", first: $size)` + ofNodes,
		},
		"indexed": {
			write: byAnyone, reasons: with(unreadableBlogs, muted, hidden, reworded),
			before: func(s *wallScene) { s.IndexWords() },
			query:  `searchBlogs(query: "reader", first: $size)` + ofNodes,
		},
	},
	"Query.likedBlogs": {
		"plain": {write: markedWith("likeBlog"), reasons: unreadableBlogs, query: "likedBlogs(first: $size)" + ofNodes},
	},
	"Query.hiddenBlogs": {
		"plain": {
			write: markedWith("hideBlog"), reasons: unreadableBlogs, query: "hiddenBlogs(first: $size)" + ofNodes,
		},
	},
	"Query.bookmarkedBlogs": {
		"plain": {
			write: markedWith("bookmarkBlog"), reasons: unreadableBlogs,
			query: "bookmarkedBlogs(first: $size)" + ofNodes,
		},
	},
	"User.blogs": {
		"audiences": {
			write: byFriend, reasons: lists.Map(words("FOLLOWERS MUTUALS NOBODY"), narrowedByFriend),
			query: `user(id: "$friend") { blogs(first: $size)` + ofNodes + "}",
		},
		"reposts": {
			write: byAnyone, before: repostAll, reasons: with(unreadableBlogs, onlyInGroup),
			query: `user(id: "$friend") { blogs(first: $size, includeReposts: true)` + ofOriginals + "}",
		},
	},
	"Query.nodes": {
		"blogs": {
			write: byAnyone, reasons: unreadableBlogs, order: unordered,
			query: "nodes(ids: $ids) { ... on Blog { text: content } }",
		},
		"comments": {
			write: asComments, reasons: unreadableComments, order: unordered,
			query: "nodes(ids: $ids) { ... on Comment { text: content } }",
		},
	},
	"Query.blogsByExternalId": {
		"plain": {
			write: byAnyone, reasons: unreadableBlogs, order: unordered,
			query: "blogsByExternalId(externalIds: $externalIds) { text: content }",
		},
	},
	"Blog.comments": {
		"oldest first": {
			write: asComments, reasons: unreadableComments, order: oldestFirst,
			query: `blog(id: "$blog") { comments(first: $size)` + ofNodes + "}",
		},
		"newest first": {
			write: asComments, reasons: unreadableComments,
			query: `blog(id: "$blog") { comments(first: $size, order: NEWEST_FIRST)` + ofNodes + "}",
		},
	},
	"Comment.replies": {
		"plain": {
			write: asReplies, reasons: unreadableComments, order: oldestFirst,
			query: `node(id: "$comment") { ... on Comment { replies(first: $size)` + ofNodes + "} }",
		},
	},
	"Query.notifications": {
		"blogs": {
			write: asMentions, reasons: with(unreadableBlogs, muted, unmentionedInBlog),
			query: "notifications(first: $size) { nodes { blog { text: content } } }",
		},
		"comments": {
			write: asComments, reasons: with(unreadableComments, muted, unmentionedInComment),
			query: "notifications(first: $size) { nodes { comment { text: content } } }",
		},
	},
}
