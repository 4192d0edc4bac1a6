package harness

import (
	"time"

	"github.com/stretchr/testify/assert"
)

// EveryType is a query that reads every type of the schema.
const EveryType = `{
	viewer { ...U mutualFollows { ...L } knownFollowers { ...L } blogs { edges { cursor node { ...B } } } }
	searchUsers(prefix: "", first: 10) { ...L nodes { followers { ...L } following { ...L } } }
	feed { minTime offset pageInfo { startCursor endCursor } edges { cursor node { ...B } } }
	hotBlogs { edges { cursor node { id } } } hiddenBlogs { edges { cursor node { ...B } } }
	rankedFeed { edges { reasons node { id } } }
	taggedBlogs(tag: "shop:4") { edges { cursor node { ...B } } }
	suggestedUsers { ...L } mutedUsers { ...L } blockedUsers { ...L }
	notifications { edges { cursor node { id kind isRead updatedAt actors { id } blog { id } comment { ...C } } } }
	talk: feed(first: 10, filter: {includeReposts: true}) { edges { cursor node {
		id repostOf { id } quoteOf { id } parts { text user { id } } reposters(first: 2) { edges { cursor } }
		comments(first: 2) { edges { cursor node { ...C replies(first: 2) { nodes { ...C } } } } }
	} } }
	feedPosition likedBlogs { edges { cursor node { id } } } bookmarkedBlogs { edges { cursor node { id } } }
	searchBlogs(query: "shop") { isComplete nodes { id } } trendingTags { tag authorCount }
	settings { hasGroups hasSearch hasUploads reactions } joinedGroups { edges { cursor node { id } } }
	searchGroups(prefix: "", first: 5) { edges { cursor node { ...G } } }
	named: searchGroups(prefix: "clu") { nodes { id } } group(externalId: "synced") { id }
	shared: feed(filter: {includeGroups: true}) { edges { cursor node { ...B } } }
	ofGroups: reports(kinds: [GROUP]) { nodes { group { id } evidence { title content } } }
	choices: viewer { followedTags mutedWords
		lists { id name memberCount members(first: 2) { edges { cursor node { id viewerLists { id } } } } } }
	repostMutedUsers(first: 2) { edges { cursor node { id viewerIsMutingReposts } } }
	tagged: feed(first: 5, filter: {includeTags: true}) { edges { followedTags node { id } } }
	own: viewer { mutedNotificationKinds pinnedBlogs { id } unreadNotificationCount(kinds: [MENTION]) }
	ownComments { edges { cursor node { commentId content createdAt isTakenDown takeDownReason blog { id } } } }
	attached: feed { nodes { isPinned viewerIsMutingNotifications takeDownReason
		reactions { reaction count } viewerReaction media { kind url thumbnailUrl width height alt blurhash }
		poll { id allowsMultiple endsAt isClosed voterCount options { text voteCount viewerHasVoted } } } }
	followRequests { ...L } suspendedUsers { ...L }
	all: reports(kinds: [BLOG, USER], settled: true) { edges { cursor node {
		kind outcome settledAt settledBy { id } user { id } evidence {
			handle title content imageUrls media { url } pollOptions
		} } } }
	reports { edges { cursor node { id reason createdAt reporter { id } blog { ...B } } } }
}
fragment L on UserConnection { totalCount edges { cursor node { ...U } } }
fragment U on User { id handle displayName avatarUrl bio createdAt externalId followerCount followingCount blogCount
	isPrivate suspension { reason endsAt } viewerHasRequestedFollow metadata isModerator
	isMutual viewerIsMuting viewerIsBlocking }
fragment G on Group { id externalId name description avatarUrl metadata isPrivate createdAt
	memberCount requestCount viewerRole members(first: 5) { edges { cursor node { id } } }
	asking: members(first: 2, role: REQUESTED) { nodes { id } } banned: members(first: 2, role: BANNED) { nodes { id } }
	blogs(first: 5) { edges { cursor node { id } } } }
fragment C on Comment { id isRemoved content createdAt editedAt replyCount likeCount viewerHasLiked
	author { id } replyToUser { id } }
fragment B on Blog { id author { id } title content imageUrls createdAt editedAt
	likeCount viewerHasLiked viewerHasHidden isTakenDown
	commentCount repostCount viewerHasReposted viewerHasBookmarked isQuote
	audience whoCanComment viewerCanComment viewerCanRepost groups { id }
	externalId metadata tags likers(first: 3) { edges { cursor node { id } } } }`

// Populate gives every table rows, and returns a moderator with a session.
func (w *World) Populate() *Client {
	ada := w.SignUp("Ada")
	w.Command("user", "promote", "ada")
	others := w.Users("u", 5)
	ada.MustMutate("updateProfile", Vars{"bio": "line\n\"two\" \\ \x00 😀 ", "avatarUrl": "/a.png"}, "")
	ada.Follow(others[:3]...)
	others[0].Follow(ada, others[3])
	ada.MustMutate("createBlog",
		Vars{"title": "T", "content": "NULL", "imageUrls": Words("/é.png /b.png"), "idempotencyKey": "key "}, "")
	ids := append(w.PostMany(others[0], "b", 1, 4, 0), w.PostMany(others[1], "c", 1, 2, time.Second)...)
	others[0].MustMutate("updateBlog", Vars{"blogId": ids[0], "content": "edited"}, "")
	ada.MarkRead(ada.NewestNotification())
	top := others[3].Comment(ids[1], "top")
	reply := ada.Comment(ids[1], "reply", top)
	ada.ToComments("likeComment", others[0].Comment(ids[1], "deep", reply))
	others[3].ToComments("deleteComment", top)
	others[0].Post("@ada #shop")
	ada.ToBlogs("likeBlog", ids[1])
	ada.ToBlogs("bookmarkBlog", ids[3])
	others[0].ToBlogs("repostBlog", ids[3], others[3].Post("far"))
	others[0].Quote(ids[3], "quote")
	ada.MustMutate("saveFeedPosition", Vars{"cursor": ada.Page(nil).End}, "")
	ada.ToBlogs("hideBlog", ids[2])
	ada.ToBlogs("takeDownBlog", ids[4])
	others[1].Report(ids[4], "appeal")
	ada.ToUsers("muteUser", others[2])
	ada.ToUsers("blockUser", others[4])
	w.MustSync("upsertUsers", Vars{"externalId": "u1", "metadata": Vars{"id": uint64(1 << 63)}})
	w.MustSync("upsertBlogs",
		BlogItem("review", "u4", "metadata", Vars{"id": uint64(1 << 63)}, "tags", Words("Shop:4")))
	w.populateGroups(ada, others)
	others[0].MustMutate("createBlog", Vars{"content": "", "media": []Vars{
		{"uploadId": others[0].Upload(), "alt": "four \"colours\" 😀"}, {"url": "/a.mp4", "kind": "VIDEO", "width": 3},
	}}, "")
	others[0].MustMutate("updateProfile", Vars{"avatarUploadId": others[0].Upload()}, "")
	w.populateAnswers(ada, others[0])
	ada.FollowTags("#Shop", "shop:4")
	ada.MuteWords("Spoiler  Alert ", "🚨")
	ada.ToUsers("muteReposts", others[1])
	ada.CreateList("Empty")
	list := ada.CreateList("Café 😀", others[0], others[3])
	ada.SetPrivate(true)
	others[1].Follow(ada)
	gone := w.User("gone")
	ada.ToList("addToList", list, gone)
	others[0].ReportUser(gone, "rude")
	ada.MustMutate("suspendUser", Vars{"userId": gone.ID, "reason": "rude"}, "")
	gone.MustMutate("deleteAccount", Vars{}, "")
	w.Suspend(others[2], 0)
	w.IndexWords()
	return ada
}

// populateAnswers adds a pinned poll with reactions and votes, and the choices about notifications.
func (w *World) populateAnswers(ada, other *Client) {
	poll := w.PostPoll(ada, true)
	other.React(poll, "wow")
	ada.React(poll, "love")
	other.Vote(poll, 1)
	ada.Vote(poll, 0, 2)
	other.Report(poll, "leading")
	ada.MarkKindsRead(ada.NewestNotification(), "LIKE")
	ada.ToBlogs("pinBlog", poll)
	ada.ToBlogs("muteBlogNotifications", poll)
	ada.ToKinds("muteNotificationKind", "QUOTE")
	ada.MustMutate("takeDownComment", Vars{"commentId": ada.Comment(poll, "rude"), "reason": "Be kind."}, "")
}

// populateGroups adds each role and each audience. The last group that it creates is deleted and not yet erased.
func (w *World) populateGroups(ada *Client, others []*Client) {
	synced := Vars{
		"externalId": "synced", "name": "Synced", "isPrivate": false,
		"description": "line\n😀", "avatarUrl": "/g.png", "metadata": Vars{"id": uint64(1 << 63)},
	}
	w.Backend().MustMutate("upsertGroups", Vars{"groups": []Vars{synced}}, "")
	club, square := ada.CreateGroup("Café club", true), others[0].CreateGroup("Square", false)
	ada.Join(square)
	others[0].Join(club)
	others[1].Join(club)
	others[3].Join(square)
	ada.SetRole(club, "MEMBER", others[0])
	ada.SetRole(club, "BANNED", others[3])
	others[1].MustMutate("reportGroup", Vars{"groupId": square, "reason": "loud"}, "")

	others[0].PostFor("", "confined", square, club)
	others[3].PostFor("FOLLOWERS", "from a stranger", square)
	ada.TakeOut(club, others[0].PostFor("MUTUALS", "taken out", club))
	ada.MustMutate("createBlog", Vars{"content": "note", "audience": "NOBODY", "whoCanComment": "FOLLOWED"}, "")

	closed := ada.CreateGroup("Closed club", false)
	ada.PostFor("", "outlives its group", closed)
	ada.ToGroups("deleteGroup", closed)
}

// assertGroupsRemember checks the state from populateGroups that no query shows.
func (w *World) assertGroupsRemember(ada *Client) {
	idOf := func(content string) string {
		page := ada.Must("{ feed(first: 50, filter: {includeGroups: true}) { nodes { id content } } }")
		return page.Get(`nodes.#(content=="` + content + `").id`).Str
	}
	author := w.ActingAs("u1")
	club := ada.Must(`{ searchGroups(prefix: "cafe") { nodes { id } } }`).Get("nodes.0.id").Str
	assert.Equal(w.TB, "INVALID audience",
		author.Refusal("updateBlog", Vars{"blogId": idOf("confined"), "audience": "EVERYONE"}))
	assert.Equal(w.TB, "NOT_ALLOWED groupIds",
		author.Refusal("updateBlog", Vars{"blogId": idOf("taken out"), "groupIds": []string{club}}))

	// A public group that got the deleted one's id would publish that group's blog.
	orphan, next := idOf("outlives its group"), author.CreateGroup("Next", false)
	assert.True(w.TB, ada.Opens(orphan))
	assert.False(w.TB, author.Opens(orphan))
	author.ToGroups("deleteGroup", next)
}
