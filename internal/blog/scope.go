package blog

import (
	"strconv"
	"strings"

	"fanline/ent"
)

// Scope is a rule for which blogs a viewer gets. Every read applies one in SQL,
// so that no copy in Redis has to learn of a deletion, a mute or a take-down.
type Scope int

const (
	// Readable blogs may be opened by id or from their author's profile.
	Readable Scope = iota
	// Recommendable blogs may be put before a viewer who did not ask for them.
	Recommendable
	// InFeed blogs make up the viewer's feed.
	InFeed
	// Moderated is every blog, for the moderation queue.
	Moderated
)

// SQL returns the joins and the condition that keep the scope's blogs, for a
// query in which b is a blog and u its author. viewer may be nil. The joins give
// h, the viewer's hide of the blog.
func (s Scope) SQL(viewer *ent.User) (joins, where string) {
	const (
		hides   = " LEFT JOIN hides h ON h.user_id = $me AND h.blog_id = b.id"
		mutes   = " LEFT JOIN mutes m ON m.user_id = $me AND m.target_id = b.author_id"
		follows = " LEFT JOIN follows f ON f.follower_id = $me AND f.followee_id = b.author_id"
		blocks  = " LEFT JOIN blocks k1 ON k1.user_id = $me AND k1.target_id = b.author_id" +
			" LEFT JOIN blocks k2 ON k2.user_id = b.author_id AND k2.target_id = $me"

		unblocked = " AND k1.id IS NULL AND k2.id IS NULL"
		wanted    = " AND NOT b.taken_down AND h.id IS NULL AND m.id IS NULL"
	)
	switch s {
	case Readable:
		joins, where = blocks, unblocked
		if viewer == nil || !viewer.IsModerator {
			where += " AND (NOT b.taken_down OR b.author_id = $me)"
		}
	case Recommendable:
		joins, where = mutes+blocks, wanted+unblocked
	case InFeed:
		// A block ends the follow and forbids a new one, so it needs no check here.
		joins, where = mutes+follows, wanted+" AND (f.id IS NOT NULL OR b.author_id = $me)"
	case Moderated:
	}
	me := viewerID(viewer)
	return strings.ReplaceAll(hides+joins, "$me", me), strings.ReplaceAll("NOT u.deleted"+where, "$me", me)
}

func viewerID(viewer *ent.User) string {
	if viewer == nil {
		return "0"
	}
	return strconv.FormatInt(int64(viewer.ID), 10)
}
