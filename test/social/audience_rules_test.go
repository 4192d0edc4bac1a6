//go:build slow

package social_test

import (
	"slices"

	"fanline/internal/domain/lists"
)

// This file states who sees a blog of each audience and in each kind of group. It shares no code with the server.

// secret is one of the owner's blogs. Its content and that of its comment are "secret " and its name.
type secret struct {
	name, audience string
	// groups are those that it is in now, and lostGroups were deleted or took it out.
	groups, lostGroups string
}

// The groups are called "public", "private" and "deleted". The last was public.
var secrets = []secret{
	{name: "nobody", audience: "NOBODY"},
	{name: "everyone", audience: "EVERYONE"},
	{name: "followers", audience: "FOLLOWERS"},
	{name: "mutuals", audience: "MUTUALS"},
	{name: "inPublic", audience: "NOBODY", groups: "public"},
	{name: "inPrivate", audience: "NOBODY", groups: "private"},
	{name: "inDeleted", audience: "NOBODY", lostGroups: "deleted"},
	{name: "takenOut", audience: "NOBODY", lostGroups: "public private"},
	{name: "everyoneInPrivate", audience: "EVERYONE", groups: "private"},
	{name: "mutualsInBoth", audience: "MUTUALS", groups: "private public"},
}

// viewer is someone's standing towards the owner and the owner's groups.
type viewer struct {
	name                           string
	follows, isFollowed, isBlocked bool
	isModerator                    bool
	// publicRole and privateRole are their roles in the two groups.
	publicRole, privateRole string
	// ofPrivateAccount is set if the owner's account is private.
	ofPrivateAccount bool
}

// The owner goes last, since some of their mutations remove what the others look for.
var viewers = []viewer{
	{name: "visitor"},
	{name: "stranger"},
	{name: "followee", isFollowed: true},
	{name: "follower", follows: true},
	{name: "mutual", follows: true, isFollowed: true},
	{name: "requester", privateRole: "REQUESTED"}, // They have asked to follow a private account, too.
	{name: "banned", publicRole: "BANNED", privateRole: "BANNED"},
	{name: "former"},
	{name: "member", publicRole: "MEMBER", privateRole: "MEMBER"},
	{name: "admin", publicRole: "ADMIN", privateRole: "ADMIN"},
	{name: "blocked", isBlocked: true},
	{name: "blockedMember", isBlocked: true, publicRole: "MEMBER", privateRole: "MEMBER"},
	{name: "blockedAdmin", isBlocked: true, publicRole: "ADMIN", privateRole: "ADMIN"},
	{name: "moderator", isModerator: true},
	{name: "service"},
	{name: "owner", publicRole: "MEMBER", privateRole: "MEMBER"},
}

func (v viewer) isOwner() bool { return v.name == "owner" }
func (v viewer) isUser() bool  { return !has("visitor service", v.name) }

func (v viewer) roleIn(group string) string {
	return map[string]string{"public": v.publicRole, "private": v.privateRole}[group]
}

func (v viewer) isMemberOf(group string) bool { return has("ADMIN MEMBER", v.roleIn(group)) }

// opens reports whether the viewer gets a group's lists of blogs and members.
func (v viewer) opens(group string) bool {
	return group == "public" || v.isMemberOf(group) || v.isModerator
}

// rule reports whether a viewer gets a blog in some place.
type rule func(viewer, secret) bool

func byAudience(v viewer, b secret) bool {
	if v.isOwner() || v.isBlocked {
		return v.isOwner()
	}
	switch b.audience {
	case "EVERYONE":
		return v.follows || !v.ofPrivateAccount
	case "FOLLOWERS":
		return v.follows
	case "MUTUALS":
		return v.follows && v.isFollowed
	}
	return false
}

func byMembership(v viewer, b secret) bool {
	return !v.isBlocked && slices.ContainsFunc(words(b.groups), v.isMemberOf)
}

func onProfile(v viewer, b secret) bool { return byAudience(v, b) || v.isModerator && !v.isBlocked }

func readable(v viewer, b secret) bool {
	return onProfile(v, b) || byMembership(v, b) || has(b.groups, "public") && !v.isBlocked
}

func inFeed(v viewer, b secret) bool { return byAudience(v, b) && (v.follows || v.isOwner()) }

func inFeedOfMutuals(v viewer, b secret) bool { return inFeed(v, b) && (v.isFollowed || v.isOwner()) }

func inFeedWithGroups(v viewer, b secret) bool { return inFeed(v, b) || byMembership(v, b) }

func inTagsList(v viewer, b secret) bool { return byAudience(v, b) && b.audience != "NOBODY" }

func inSearch(v viewer, b secret) bool {
	return byAudience(v, b) || byMembership(v, b) || has(b.groups, "public") && !v.isBlocked
}

func inFeedWithTags(v viewer, b secret) bool { return inFeed(v, b) || v.isUser() && inTagsList(v, b) }

func inFeedOfTheTag(v viewer, b secret) bool { return inFeed(v, b) && inTagsList(v, b) }

func inFeedOf(group string) rule {
	return func(v viewer, b secret) bool {
		return v.isUser() && !v.isBlocked && v.opens(group) && has(b.groups, group)
	}
}

func inListOf(group string) rule {
	return func(v viewer, b secret) bool {
		seesPastBlocks := v.roleIn(group) == "ADMIN" || v.isModerator
		return (!v.isBlocked || seesPastBlocks) && v.opens(group) && has(b.groups, group)
	}
}

func canBePassedOn(v viewer, b secret) bool {
	return v.isUser() && readable(v, b) && b.audience == "EVERYONE" && (v.isOwner() || !v.ofPrivateAccount)
}

func canBeCommentedOn(v viewer, b secret) bool {
	return v.isUser() && readable(v, b) && (v.publicRole != "BANNED" || byAudience(v, b))
}

func forUsers(r rule) rule { return func(v viewer, b secret) bool { return v.isUser() && r(v, b) } }

func forOthers(r rule) rule {
	return forUsers(func(v viewer, b secret) bool { return !v.isOwner() && r(v, b) })
}

// forOnly gives every blog to the viewers who are named, and none to the others.
func forOnly(names string) rule { return func(v viewer, _ secret) bool { return has(names, v.name) } }

// gets returns the names of those of the blogs that a rule gives to the viewer.
func (v viewer) gets(r rule, among []secret) []string {
	given := slices.DeleteFunc(slices.Clone(among), func(b secret) bool { return !r(v, b) })
	return lists.Map(given, func(b secret) string { return b.name })
}
