package store

import (
	"context"
	"fmt"
	"strings"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// Part is the rows of one table that name a user in one column, as far as that user's export holds them.
type Part struct {
	// Name is that of its file.
	Name   string
	Fields []Field

	table      *Table
	userColumn string
	// orderColumn follows userColumn in an index, or else the user has few rows.
	orderColumn string
	// sections, if set, are conditions on the columns between those two in the index.
	sections []string
}

const maxPartFields = 20

// Field is one column of a Part.
type Field struct {
	Name   string
	Form   Form
	column string
}

// Form says what a Field's text stands for.
type Form int

// The forms.
const (
	AsText Form = iota
	AsJSON
	AsBool
	AsTime
	AsUser
	AsBlog
	AsComment
	AsGroup
	AsGroups
	AsList
	AsAudience
	AsCommenters
	AsAvatar
	AsPins
	AsPoll
	AsReaction
	AsVote
	AsUpload
)

func link(name string, t *Table, target Field, more ...Field) Part {
	target.column = t.Target.Column
	fields := append([]Field{target, createdAt}, more...)
	return Part{Name: name, Fields: fields, table: t, userColumn: t.Owner.Column, orderColumn: t.Target.Column}
}

func few(name string, t *Table, fields ...Field) Part {
	return Part{Name: name, Fields: fields, table: t, userColumn: t.Owner.Column, orderColumn: "id"}
}

var (
	createdAt, editedAt = Field{"createdAt", AsTime, "created_at"}, Field{"editedAt", AsTime, "edited_at"}
	toUser, toBlog      = Field{"user", AsUser, "user_id"}, Field{"blogId", AsBlog, "blog_id"}
	toComment, toGroup  = Field{"commentId", AsComment, "comment_id"}, Field{"groupId", AsGroup, "group_id"}
)

// Parts are what a user's export holds of the tables, besides their notifications.
// Each column that names a user is either in a part or in LeftOutOfParts, which TestExportCoversEveryTable checks.
var Parts = []Part{
	{Name: "profile", table: usersTable, userColumn: "id", orderColumn: "id", Fields: []Field{
		{"user", AsUser, "id"}, {"externalId", AsText, "external_id"}, {"displayName", AsText, "display_name"},
		{"avatar", AsAvatar, "avatar_url"}, {"bio", AsText, "bio"}, {"metadata", AsJSON, "metadata"},
		{"isPrivate", AsBool, "is_private"}, {"pinnedBlogIds", AsPins, "pins"},
		{"mutedNotificationKinds", AsJSON, "muted_kinds"}, createdAt,
	}},
	{
		Name: "blogs", table: blogsTable, userColumn: "author_id", orderColumn: "created_at",
		sections: []string{
			"taken_down = FALSE AND unlisted = FALSE", "taken_down = FALSE AND unlisted = TRUE",
			"taken_down = TRUE AND unlisted = FALSE", "taken_down = TRUE AND unlisted = TRUE",
		},
		Fields: []Field{
			{"id", AsBlog, "id"}, {"externalId", AsText, "import_id"}, {"title", AsText, "title"},
			{"content", AsText, "content"}, {"imageUrls", AsJSON, "image_urls"}, {"media", AsJSON, "media"},
			{"poll", AsPoll, "poll"}, {"tags", AsJSON, "tags"}, {"metadata", AsJSON, "metadata"},
			{"audience", AsAudience, "audience"}, {"whoCanComment", AsCommenters, "commenters"},
			{"groupIds", AsGroups, "group_ids"}, {"quoteOfId", AsBlog, "quote_of_id"},
			{"isTakenDown", AsBool, "taken_down"}, createdAt, editedAt,
		},
	},
	{Name: "comments", table: commentsTable, userColumn: "author_id", orderColumn: "created_at", Fields: []Field{
		{"id", AsComment, "id"}, {"externalId", AsText, "import_id"}, toBlog, {"replyToId", AsComment, "reply_to_id"},
		{"content", AsText, "content"}, {"isTakenDown", AsBool, "taken_down"}, createdAt, editedAt,
	}},
	link("reposts", repostsTable, toBlog),
	link("likes", likesTable, toBlog, Field{"reaction", AsReaction, "reaction"}),
	link("votes", votesTable, toBlog, Field{"options", AsVote, "choices"}),
	link("bookmarks", bookmarksTable, toBlog),
	link("hidden-blogs", hidesTable, toBlog),
	link("blogs-without-notifications", notificationMutesTable, toBlog),
	link("comment-likes", commentLikesTable, toComment),
	link("following", followsTable, toUser),
	link("follow-requests-sent", requestsTable, toUser),
	link("muted-users", mutesTable, toUser),
	link("muted-reposts", repostMutesTable, toUser),
	link("blocked-users", blocksTable, toUser),
	link("memberships", membershipsTable, toGroup, Field{"role", AsText, "role"}),
	{
		Name: "followers", table: followsTable, userColumn: "followee_id", orderColumn: "created_at",
		Fields: []Field{{"user", AsUser, "follower_id"}, createdAt},
	},
	{
		Name: "follow-requests-received", table: requestsTable, userColumn: "target_id", orderColumn: "created_at",
		Fields: []Field{toUser, createdAt},
	},
	{
		Name: "groups-created", table: groupsTable, userColumn: "creator_id", orderColumn: "id",
		sections: []string{"deleted = FALSE"},
		Fields:   []Field{{"id", AsGroup, "id"}, createdAt}, // Any of its admins may have written its text.
	},
	few("followed-tags", followedTagsTable, Field{"tag", AsText, "tag"}, createdAt),
	few("muted-words", mutedWordsTable, Field{"word", AsText, "word"}, createdAt),
	few("lists", listsTable, Field{"id", AsList, "id"}, Field{"name", AsText, "name"}, createdAt),
	few("list-members", listMembersTable, Field{"listId", AsList, "list_id"}, Field{"user", AsUser, "member_id"},
		createdAt),
	few("reports", reportsTable,
		Field{"kind", AsText, "kind"}, toUser, toBlog, toComment, toGroup,
		Field{"reason", AsText, "reason"}, createdAt),
	few("sessions", sessionsTable, Field{"usedAt", AsTime, "used_at"}),
	few("feed-position", feedPositionsTable, Field{"cursor", AsText, "feed_cursor"}),
	{
		Name: "pictures", table: uploadsTable, userColumn: "user_id", orderColumn: "id",
		sections: []string{"state = 'ATTACHED'", "state = 'READY'"},
		Fields:   []Field{{"upload", AsUpload, "name"}, toBlog, toGroup, createdAt},
	},
}

const (
	tellsOfOthers = "it would tell what others have done about the user"
	isDerived     = "it is derived from rows that the export has"
	asShown       = "the export has the notifications as the API shows them"
)

// LeftOutOfParts says why each of the other columns that name a user is in no part.
var LeftOutOfParts = map[string]string{
	"mutes.target_id": tellsOfOthers, "blocks.target_id": tellsOfOthers, "repost_mutes.target_id": tellsOfOthers,
	"list_members.member_id": tellsOfOthers, "reports.user_id": tellsOfOthers,
	"notification_actors.actor_id": "it would tell who has turned notifications off, or mutes the user",
	"comments.host_id":             "those are other users' words",
	"reports.settler_id":           "those are other users' reports",
	"holds.user_id":                "it only reserves a name for a while",
	"deleted_blogs.author_id":      "it only lists what is being erased",

	"notifications.user_id": asShown, "notification_actors.user_id": asShown, "mailboxes.user_id": asShown,

	"user_names.user_id": isDerived, "blog_tags.author_id": isDerived, "indexed_blogs.author_id": isDerived,
	"hashtag_uses.author_id": isDerived, "rankings.user_id": isDerived, "deliveries.author_id": isDerived,
}

// Source returns the column by which the part's rows are found, as "table.column".
func (p Part) Source() string { return p.table.Name + "." + p.userColumn }

// ReadPart calls visit with each page of a user's rows. A row has the text of each field, or nil.
// Each page is a query of its own, so the whole is no snapshot.
func (q queries) ReadPart(ctx context.Context, p Part, user ident.UserID, visit func([][]*string) error) error {
	conditions := lists.Map(p.sections, func(section string) string { return " AND " + section })
	if len(conditions) == 0 {
		conditions = []string{""}
	}
	for _, andSection := range conditions {
		if err := q.readSection(ctx, p, fmt.Sprint(p.userColumn, " = ", int64(user), andSection), visit); err != nil {
			return err
		}
	}
	return nil
}

func (q queries) readSection(ctx context.Context, p Part, where string, visit func([][]*string) error) error {
	type partRow struct {
		key   [2]int64
		cells [maxPartFields]*string // database.Select copies each row by value, so this is no slice.
	}
	fields := func(r *partRow) []any {
		cells := lists.Map(lists.Pointers(r.cells[:len(p.Fields)]), func(c **string) any { return c })
		return append([]any{&r.key[0], &r.key[1]}, cells...)
	}
	order := sortOrder{column: p.orderColumn, tiebreak: "id", ascending: true}
	columns := strings.Join(lists.Map(p.Fields, func(f Field) string { return f.column }), ", ")
	for after := []int64(nil); ; {
		query := fmt.Sprintf("SELECT %s AS sort_key, id AS tiebreak, %s FROM %s WHERE %s ORDER BY %s LIMIT %d",
			p.orderColumn, columns, p.table.Name, where+q.andAfter(order, after), order, maxListSize)
		rows, err := database.Select(ctx, q.conn, fields, query)
		if err != nil {
			return fmt.Errorf("reading a user's %s: %w", p.Name, err)
		}
		if err := visit(lists.Map(rows, func(r partRow) []*string { return r.cells[:len(p.Fields)] })); err != nil {
			return err
		}
		if len(rows) < maxListSize {
			return nil
		}
		after = rows[len(rows)-1].key[:]
	}
}
