package domain

import (
	"math"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// OutboxKind says which list an outbox is.
type OutboxKind int

const (
	// BlogOutbox has an author's blogs that are neither unlisted nor taken down.
	BlogOutbox OutboxKind = iota
	// RepostOutbox has a user's reposts.
	RepostOutbox
	// UnlistedOutbox has an author's unlisted blogs that are not taken down.
	UnlistedOutbox
	// GroupOutbox has the blogs that are in a group.
	GroupOutbox
	// TagOutbox has the blogs that carry a tag and are not unlisted.
	TagOutbox
	// AuthorTagOutbox has one author's blogs among those.
	AuthorTagOutbox
)

// OutboxID names an outbox, which is a list of entries in the order of time.
type OutboxID struct {
	Kind OutboxKind
	// Owner is the id of a group for a GroupOutbox, zero for a TagOutbox, and otherwise the id of a user.
	Owner int64
	// Tag is the tag's hash, for the two kinds that have one.
	Tag string
}

// Of names a user's outbox of this kind.
func (k OutboxKind) Of(author ident.UserID) OutboxID { return OutboxID{Kind: k, Owner: int64(author)} }

// Author returns the owner of an outbox that is a user's.
func (o OutboxID) Author() ident.UserID { return ident.UserID(o.Owner) }

// Outbox is what a merge needs to know of an outbox before it reads it.
type Outbox struct {
	OutboxID
	// Newest is an upper bound on the times of the entries.
	Newest clock.Millis
	// SuspendedUntil is the end of the author's suspension, if they have one.
	SuspendedUntil clock.Millis
}

// OutboxOfGroup returns a group's outbox. It has no bound on its times, which saves each post a write to the group.
func OutboxOfGroup(id ident.GroupID) Outbox {
	return Outbox{OutboxID: OutboxID{Kind: GroupOutbox, Owner: int64(id)}, Newest: math.MaxInt64}
}

// OutboxOfTag returns the outbox of the tag with a hash.
func OutboxOfTag(hash string) Outbox {
	return Outbox{OutboxID: OutboxID{Kind: TagOutbox, Tag: hash}, Newest: math.MaxInt64}
}

// AppendOutboxes appends an author's BlogOutbox. With withReposts it also appends their RepostOutbox,
// unless that is empty.
func AppendOutboxes(outboxes []Outbox, author *User, withReposts bool) []Outbox {
	outboxes = append(outboxes, Outbox{
		OutboxID:       BlogOutbox.Of(author.ID),
		Newest:         author.NewestBlogAt,
		SuspendedUntil: author.Suspension.Until,
	})
	if withReposts && author.RepostCount > 0 {
		outboxes = append(outboxes, Outbox{
			OutboxID:       RepostOutbox.Of(author.ID),
			Newest:         author.NewestRepostAt,
			SuspendedUntil: author.Suspension.Until,
		})
	}
	return outboxes
}
