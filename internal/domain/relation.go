package domain

import (
	"iter"

	"fanline/internal/domain/ident"
)

// Relations is a bit set of the ways in which a viewer relates to another user, a blog, a comment or a group.
type Relations uint32

// The order of these constants matters: Mirrored relies on the pairs, and Target.Key on the four sections.
const (
	// Relations to a user. Each outgoing relation is directly followed by its incoming counterpart.
	Follows Relations = 1 << iota
	FollowedBy
	Mutes
	MutedBy
	Blocks
	BlockedBy
	Requests
	RequestedBy
	// MutesReposts has no counterpart.
	MutesReposts

	// Relations to a blog.
	Likes
	Hides
	Reposts
	Bookmarks
	Votes
	MutesNotifications

	// Relations to a comment.
	LikesComment

	// Relations to a group. HasRole holds for any GroupRole, even a ban.
	HasRole

	endOfRelations
	// AllRelations is the set of every relation.
	AllRelations = endOfRelations - 1
)

// Mirrored returns the relations as the other user sees them: Follows becomes FollowedBy, and the reverse.
// Relations to anything but users are dropped.
func (r Relations) Mirrored() Relations {
	const (
		outgoing = Follows | Mutes | Blocks | Requests
		incoming = FollowedBy | MutedBy | BlockedBy | RequestedBy
	)
	return (r&outgoing)<<1 | (r&incoming)>>1
}

// Any reports whether the set has at least one of the wanted relations.
func (r Relations) Any(wanted Relations) bool { return r&wanted != 0 }

// Each yields the set's relations one by one.
func (r Relations) Each() iter.Seq[Relations] {
	return func(yield func(Relations) bool) {
		for relation := Relations(1); relation < endOfRelations; relation <<= 1 {
			if r.Any(relation) && !yield(relation) {
				return
			}
		}
	}
}

// Target is the other end of a viewer's relations: a user, a group, or a blog or a comment with its author.
type Target struct {
	User    ident.UserID
	Blog    ident.BlogID
	Comment ident.CommentID
	Group   ident.GroupID
}

// UserTargets returns users as targets.
func UserTargets(ids []ident.UserID) []Target {
	targets := make([]Target, len(ids))
	for i, id := range ids {
		targets[i].User = id
	}
	return targets
}

// Key returns the id that a single relation points to: the target's user, blog, comment or group.
func (t Target) Key(relation Relations) int64 {
	switch {
	case relation < Likes:
		return int64(t.User)
	case relation < LikesComment:
		return int64(t.Blog)
	case relation < HasRole:
		return int64(t.Comment)
	}
	return int64(t.Group)
}
