//go:build slow

package social_test

import (
	"cmp"
	"slices"
)

// This file says what each root field gives of the blogs in an audienceScene, where roots_test.go does not imply it.

// use is one way to call a root field.
type use struct {
	// args replaces the arguments in roots. If it names a blog or a group, the field is called for each in turn.
	args string
	// gives says who gets a blog without going through a User or a Group. By default it follows from root.direct.
	gives   rule
	prepare preparation
	// effect changes the viewer's standing as the mutation does. group is the one that it is called on, if any.
	effect func(v *viewer, group string)
	// shrinksGroups is set if the call or its preparation takes blogs off the viewer's lists of a group's blogs.
	shrinksGroups bool
}

// usesOf returns the ways to call a root field, with their defaults filled in.
func usesOf(name string) (all []use) {
	listed := uses[name]
	if listed == nil {
		listed = []use{{}}
	}
	for _, u := range listed {
		u.args = cmp.Or(u.args, roots[name].args)
		switch {
		case u.gives != nil:
		case roots[name].direct == admitted:
			u.gives = forUsers(readable)
		default:
			u.gives = forOnly(roots[name].direct)
		}
		all = append(all, u)
	}
	return all
}

var nothing = forOnly("")

var uses = map[string][]use{
	"node": {
		{gives: readable},
		{args: `id: "$comment"`, gives: readable},
		{args: `id: "$repost"`, prepare: friendReposts, gives: onProfile},
		{args: `id: "$group"`, gives: nothing},
	},
	"nodes":             {{gives: readable}},
	"blog":              {{gives: readable}, {args: `id: "$quote"`, prepare: friendQuotes, gives: readable}},
	"blogsByExternalId": {{gives: readable}},
	"commonFollows":     {{gives: nothing}},
	"feed": {
		{gives: inFeed},
		{args: "filter: {mutualsOnly: true}", gives: inFeedOfMutuals},
		{args: "filter: {includeGroups: true}", gives: inFeedWithGroups},
		{args: "filter: {includeReposts: true}", prepare: friendReposts, gives: forUsers(byAudience)},
		{args: `filter: {groupId: "$public"}`, gives: inFeedOf("public")},
		{args: `filter: {groupId: "$private"}`, gives: inFeedOf("private")},
		{args: `filter: {groupId: "$deleted"}`, gives: nothing},
		{args: "filter: {includeTags: true}", prepare: allFollowTheTag, gives: inFeedWithTags},
		{args: `filter: {tag: "owner"}`, gives: inFeedOfTheTag},
		{args: `filter: {listId: "$list"}`, prepare: allListTheOwner, gives: forUsers(byAudience)},
	},
	"rankedFeed": {
		{prepare: friendLikes, gives: forOthers(byAudience)},
		{args: "includeTags: true", prepare: allFollowTheTag, gives: forOthers(byAudience)},
	},
	"taggedBlogs": {{gives: inTagsList}},
	"searchBlogs": {
		{args: `query: "secret"`, gives: inSearch},
		{args: `query: "secret" authorId: "$owner"`, prepare: indexerRuns, gives: inSearch},
	},
	"hotBlogs": {{prepare: friendLikes, gives: func(v viewer, b secret) bool {
		return b.audience == "EVERYONE" && !v.ofPrivateAccount && !v.isBlocked
	}}},
	"hiddenBlogs":     {{prepare: allDo("hideBlog"), shrinksGroups: true}},
	"likedBlogs":      {{prepare: allDo("likeBlog")}},
	"bookmarkedBlogs": {{prepare: allDo("bookmarkBlog")}},
	"ownComments":     {{prepare: allComment}},
	"user":            {{prepare: ownerPins, gives: nothing}},
	"notifications": {
		{args: "kinds: [MENTION]", prepare: blogMentionsAll, gives: forOthers(readable)},
		{args: "kinds: [MENTION, COMMENT]", prepare: friendMentionsAll},
		{args: "kinds: [LIKE]", prepare: friendLikes, gives: forOnly("owner")},
	},
	"reports": {
		{prepare: friendReports},
		{args: "kinds: [GROUP] first: 3", prepare: friendReportsTheGroups, gives: nothing},
	},
	"events": {
		{prepare: friendReports, gives: func(v viewer, b secret) bool {
			return v.name == "service" && b == secrets[0] // The page has only the first report.
		}},
		{args: "types: [GROUP_CREATED] first: 3", gives: nothing},
	},
	"searchGroups": {{args: `prefix: "" first: 3`}},
	"joinedGroups": {
		{args: "first: 3"},
		{args: "role: REQUESTED first: 3"},
		{args: "role: BANNED first: 3"},
	},

	"followUser": {{effect: func(v *viewer, _ string) {
		v.follows = v.follows || !v.ofPrivateAccount && !v.isBlocked
	}}},
	"unfollowUser":   {{effect: func(v *viewer, _ string) { v.follows = false }}},
	"removeFollower": {{effect: func(v *viewer, _ string) { v.isFollowed = false }}},
	"blockUser":      {{effect: func(v *viewer, _ string) { v.isBlocked = !v.isOwner() }}},
	"createBlog":     {{}, {args: `input: {content: "new", quoteOfId: "$blog"}`, gives: canBePassedOn}},
	"unlikeBlog":     {{prepare: allDo("likeBlog")}},
	"hideBlog":       {{shrinksGroups: true}},
	"unhideBlog":     {{prepare: allDo("hideBlog"), shrinksGroups: true}},
	"unbookmarkBlog": {{prepare: allDo("bookmarkBlog")}},
	"repostBlog":     {{args: onSecret, gives: canBePassedOn}, {prepare: friendReposts, gives: canBePassedOn}},
	"unrepostBlog":   {{args: onSecret, prepare: allDo("repostBlog")}},
	"createComment":  {{gives: canBeCommentedOn}},
	"deleteComment":  {{prepare: friendAnswers}},
	"unlikeComment":  {{prepare: allLikeTheComment}},
	"takeDownBlog":   {{shrinksGroups: true}},
	"dismissReport":  {{prepare: friendReports}},

	"vote":    {{prepare: func(s *audienceScene, blog placeholders) { addPoll(s.World, blog["externalId"]) }}},
	"pinBlog": {{gives: func(v viewer, b secret) bool { return v.isOwner() && slices.Index(secrets, b) < 5 }}},

	"unmuteBlogNotifications": {{prepare: allDo("muteBlogNotifications")}},
	"markNotificationsRead":   {{prepare: friendLikes}},
	"joinGroup": {{effect: func(v *viewer, group string) {
		if group == "public" {
			v.publicRole = cmp.Or(v.publicRole, "MEMBER")
		}
	}}},
	"leaveGroup": {{effect: func(v *viewer, group string) {
		if group == "public" && v.isMemberOf(group) {
			v.publicRole = ""
		}
		if group == "private" && v.isMemberOf(group) {
			v.privateRole = ""
		}
	}}},

	"feedBlogAdded": {
		{gives: inFeed},
		{args: "filter: {mutualsOnly: true}", gives: inFeedOfMutuals},
		{args: "filter: {includeGroups: true}", gives: inFeedWithGroups},
		{args: `filter: {groupId: "$public"}`, gives: inFeedOf("public")},
		{args: `filter: {groupId: "$private"}`, gives: inFeedOf("private")},
		{args: "filter: {includeTags: true}", prepare: allFollowTheTag, gives: inFeedWithTags},
		{args: `filter: {tag: "owner"}`, gives: inFeedOfTheTag},
		{args: `filter: {listId: "$list"}`, prepare: allListTheOwner, gives: forUsers(byAudience)},
	},
	"notificationAdded": {{gives: forOthers(readable)}},
}
