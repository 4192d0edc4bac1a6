package store

import "slices"

// Table declares how a table refers to others. Counters, the change log, the erasure,
// "fanline check", exports and the set-up of Vitess are all driven by these declarations.
type Table struct {
	Name string

	// The next four fields are the columns that hold the id of another row. Each is optional.

	// Owner refers to the user or the group that owns the row.
	Owner Reference
	// Target refers to what the row is about, such as the followee of a follow or the blog of a comment.
	Target Reference
	// Parent refers to another row of the same table.
	Parent Reference
	// Others are the remaining references. They cannot have counters.
	Others []Reference

	// state, if set, is an SQL expression for a row's rowState. Without it, every row is ordinary.
	state string
	// tally, if set, counts the rows in their blog. The table must then be a link whose state is a column.
	tally *tally

	// Link is true for a table whose rows only relate their Owner to their Target. Such a table
	// needs a created_at column, a unique index called <name>_pair, and an entry in relationTables.
	Link bool
	// Listing, if set, is the owner's list that the rows belong to. Adding or removing a row logs a change to it.
	Listing Kind
	// Unlogged is true if adding or removing a row needs no record of its own in the change log.
	Unlogged bool
	// Internal is true for a table that exports leave out: it describes
	// Redis or the change log, or can be rebuilt from other tables.
	Internal bool
	// InternalColumns are the columns that exports leave out, for the same reasons.
	InternalColumns []string

	// OutsideEnt is true for a table that Ent cannot describe, because it has no id. It must be Internal.
	OutsideEnt bool

	// The remaining fields say how Vitess shards the table.

	// ShardedBy is the column that chooses a row's shard, if that is not the Owner's column.
	ShardedBy string
	// Lookups are the unique columns that must stay unique across shards, or by which writes find a row.
	Lookups []string
	// SetsIDs is true if Fanline chooses the rows' ids itself, so that the table needs no sequence.
	SetsIDs bool
}

// Reference is a column that holds the id of another row, or zero for none.
type Reference struct {
	Column string
	To     Kind
	// Keep is true if the row stays when the row that it refers to is deleted. Otherwise the erasure removes it.
	Keep bool
	// counters are the columns of the referenced row that count the rows which refer to it.
	counters []*counter
}

// References returns all the table's references: its Owner, Target, Parent and Others, in that order.
func (t *Table) References() []Reference {
	all := append([]Reference{t.Owner, t.Target, t.Parent}, t.Others...)
	return slices.DeleteFunc(all, func(ref Reference) bool { return ref.Column == "" })
}

// ShardKey returns the column that chooses a row's shard.
func (t *Table) ShardKey() string {
	if t.ShardedBy != "" {
		return t.ShardedBy
	}
	return t.Owner.Column
}

// TableNamed returns the declaration of a table, or nil if there is none.
func TableNamed(name string) *Table {
	for _, t := range Tables {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Kind names what a Change or a Reference is about: a table, or one of the lists below.
// Its values are stored in the change log, so they must not change.
type Kind string

// A table's kind is its name. Only the tables that code mentions by kind have a constant.
const (
	Users         Kind = "users"
	Sessions      Kind = "sessions"
	Follows       Kind = "follows"
	Mutes         Kind = "mutes"
	Blocks        Kind = "blocks"
	Blogs         Kind = "blogs"
	Likes         Kind = "likes"
	Votes         Kind = "votes"
	Hides         Kind = "hides"
	Reposts       Kind = "reposts"
	Mailboxes     Kind = "mailboxes"
	Deliveries    Kind = "deliveries"
	Comments      Kind = "comments"
	Notifications Kind = "notifications"
	Groups        Kind = "user_groups"
	Memberships   Kind = "memberships"
	FollowedTags  Kind = "followed_tags"
	MutedWords    Kind = "muted_words"
	Lists         Kind = "user_lists"
)

// ownsItself reports whether the id of such a row is also that of its owner.
func (k Kind) ownsItself() bool { return k == Users || k == Groups }

// These kinds say that a list has gained or lost an item.
const (
	// Outboxes is an author's lists of blogs, listed and unlisted.
	Outboxes Kind = "outboxes"
	// RepostOutboxes is a user's list of reposts.
	RepostOutboxes Kind = "repost_outboxes"
	// GroupOutboxes is a group's list of blogs.
	GroupOutboxes Kind = "group_outboxes"
	// TagOutboxes is a tag's list of blogs. The change's Owner is the blog's author,
	// and its Text is the tag's hash, or empty for every tag.
	TagOutboxes Kind = "tag_outboxes"
	// ListRosters is the members of a list of users.
	ListRosters Kind = "list_rosters"
	// FollowedTagKeys is the tags that a user follows. Only an addition is logged, with its tags.Key as the Key.
	FollowedTagKeys Kind = "followed_tag_keys"
	// ListedUsers is all the users on any of an owner's lists. Only an addition is logged, with the user as its Key.
	ListedUsers Kind = "listed_users"
	// Threads is a blog's list of top-level comments.
	Threads Kind = "threads"
	// Replies is a comment's list of replies.
	Replies Kind = "replies"
)

// ReadMarks says that one of its owner's read marks has moved. It comes with a change to their mailbox.
const ReadMarks Kind = "read_marks"

// Everything stands for changes that are too many to list. It makes every node empty its cache.
const Everything Kind = "*"
