package blog

import (
	"strconv"
	"strings"

	"fanline/ent"
	"fanline/internal/database"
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
func (s Scope) SQL(db *database.DB, viewer *ent.User) (joins, where string) {
	joins, where = s.template(db, viewer != nil && viewer.IsModerator)
	me := viewerID(viewer)
	return strings.ReplaceAll(joins, "?", me), strings.ReplaceAll(where, "?", me)
}

// template is SQL with a placeholder wherever the viewer's id goes.
func (s Scope) template(db *database.DB, moderator bool) (joins, where string) {
	pair := func(table, alias, on string) string {
		return " LEFT JOIN " + db.Index(table+" "+alias, table+"_pair") + " ON " + on
	}
	var (
		hides   = pair("hides", "h", "h.user_id = ? AND h.blog_id = b.id")
		mutes   = pair("mutes", "m", "m.user_id = ? AND m.target_id = b.author_id")
		follows = pair("follows", "f", "f.follower_id = ? AND f.followee_id = b.author_id")
		blocks  = pair("blocks", "k1", "k1.user_id = ? AND k1.target_id = b.author_id") +
			pair("blocks", "k2", "k2.user_id = b.author_id AND k2.target_id = ?")
	)
	const (
		unblocked = " AND k1.id IS NULL AND k2.id IS NULL"
		wanted    = " AND NOT b.taken_down AND h.id IS NULL AND m.id IS NULL"
	)
	switch s {
	case Readable:
		joins, where = blocks, unblocked
		if !moderator {
			where += " AND (NOT b.taken_down OR b.author_id = ?)"
		}
	case Recommendable:
		joins, where = mutes+blocks, wanted+unblocked
	case InFeed:
		// A block ends the follow and forbids a new one, so it needs no check here.
		joins, where = mutes+follows, wanted+" AND (f.id IS NOT NULL OR b.author_id = ?)"
	case Moderated:
	}
	return hides + joins, "NOT u.deleted" + where
}

func viewerID(viewer *ent.User) string {
	if viewer == nil {
		return "0"
	}
	return strconv.FormatInt(int64(viewer.ID), 10)
}
