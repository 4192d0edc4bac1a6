package store

import (
	"fmt"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// outboxIndex says where the outboxes of one kind are stored. An outbox has no table of its own: it is a range of an
// index, which has the owner, then any flags, and then the time and the id.
type outboxIndex struct {
	table string
	// newest and oldest name the index to read in each direction.
	newest, oldest string
	// byTag is true if the index starts with tag_hash. ownerColumn may then be empty.
	byTag                 bool
	ownerColumn, idColumn string
	// idOffset is added to the value of idColumn to give the id of a blog.
	idOffset ident.BlogID
	// entryColumns selects a domain.Entry.
	entryColumns string
	flags        []outboxFlag
}

// outboxFlag is a column, and the value that it has in all of an outbox's rows.
type outboxFlag struct {
	column string
	value  bool
}

var outboxIndexes = [...]outboxIndex{
	domain.BlogOutbox:     blogIndex(false, false),
	domain.UnlistedOutbox: blogIndex(false, true),
	domain.RepostOutbox: {
		table: "reposts", newest: "reposts_newest", oldest: "reposts_oldest",
		ownerColumn: "user_id", idColumn: "id", idOffset: ident.RepostBase,
		entryColumns: fmt.Sprintf("created_at, id + %d, blog_id", ident.RepostBase),
	},
	domain.GroupOutbox: {
		table: "group_entries", newest: "group_entries_newest", oldest: "group_entries_oldest",
		ownerColumn: "group_id", idColumn: "blog_id",
		entryColumns: "created_at, blog_id, 0 AS repost_of",
		flags:        []outboxFlag{{"removed", false}},
	},
	domain.TagOutbox:       tagIndex("blog_tags_list", ""),
	domain.AuthorTagOutbox: tagIndex("blog_tags_author", "author_id"),
}

func tagIndex(name, ownerColumn string) outboxIndex {
	return outboxIndex{
		table: "blog_tags", newest: name, oldest: name, byTag: true, ownerColumn: ownerColumn, idColumn: "blog_id",
		entryColumns: "created_at, blog_id, 0 AS repost_of",
	}
}

func blogIndex(takenDown, unlisted bool) outboxIndex {
	return outboxIndex{
		table: "blogs", newest: "blogs_outbox_newest", oldest: "blogs_outbox_oldest",
		ownerColumn: "author_id", idColumn: "id",
		entryColumns: "created_at, id, 0 AS repost_of",
		flags:        []outboxFlag{{"taken_down", takenDown}, {"unlisted", unlisted}},
	}
}

// entryFields returns the destinations of entryColumns.
func entryFields(e *domain.Entry) []any { return []any{&e.At, &e.Blog, &e.RepostOf} }

// fromIndex returns the table, with a hint to read the index for a direction.
func (q queries) fromIndex(x outboxIndex, ascending bool) string {
	if ascending {
		return q.db.Index(x.table, x.oldest)
	}
	return q.db.Index(x.table, x.newest)
}

// rowsOf returns the condition for the rows of one outbox. A tag's hash is hexadecimal, and so needs no escaping.
func (x outboxIndex) rowsOf(id domain.OutboxID) string {
	var conditions []string
	if x.byTag {
		conditions = append(conditions, "tag_hash = '"+id.Tag+"'")
	}
	if x.ownerColumn != "" {
		conditions = append(conditions, fmt.Sprintf("%s = %d", x.ownerColumn, id.Owner))
	}
	return strings.Join(conditions, " AND ") + x.andFlags()
}

// andFlags keeps the rows that belong to this kind of outbox.
func (x outboxIndex) andFlags() string {
	var condition string
	for _, flag := range x.flags {
		condition += fmt.Sprintf(" AND %s = %t", flag.column, flag.value)
	}
	return condition
}

// prefix returns the columns that come before the time in the index.
func (x outboxIndex) prefix() string {
	columns := x.ownerColumn
	for _, flag := range x.flags {
		columns += ", " + flag.column
	}
	return columns
}

func (x outboxIndex) order(ascending bool) sortOrder {
	return sortOrder{column: "created_at", tiebreak: x.idColumn, ascending: ascending}
}

// andInTimeOf keeps the rows whose time is within a span, which takes one index range for each owner.
// It ignores ids, so in the span's first and last millisecond it may keep rows that are outside the span.
func andInTimeOf(span domain.Span) string {
	var condition string
	if span.Ceiling != domain.AboveAll {
		condition += fmt.Sprintf(" AND created_at <= %d", span.Ceiling.At)
	}
	if span.Floor != domain.BelowAll {
		condition += fmt.Sprintf(" AND created_at >= %d", span.Floor.At)
	}
	return condition
}

// andInSpan keeps exactly a span's rows, by their times and ids. MySQL reads each bound as an index range
// of its own, so it seeks more often than for andInTimeOf, but reads no row outside the span.
func (q queries) andInSpan(x outboxIndex, span domain.Span) string {
	ceilingID, floorID := span.Ceiling.Blog-x.idOffset, span.Floor.Blog-x.idOffset
	if span.Ceiling.At == span.Floor.At {
		const format = " AND created_at = %d AND %s < %d AND %s > %d"
		return fmt.Sprintf(format, span.Floor.At, x.idColumn, ceilingID, x.idColumn, floorID)
	}
	andBound := func(operator string, at clock.Millis, id ident.BlogID) string {
		if q.db.IsMySQL() {
			const format = " AND (created_at %s %d OR created_at = %d AND %s %s %d)"
			return fmt.Sprintf(format, operator, at, at, x.idColumn, operator, id)
		}
		// Given MySQL's form, SQLite would read the two sides of the OR separately and then sort them.
		return fmt.Sprintf(" AND (created_at %s %d OR %s %s %d)", operator, at, x.idColumn, operator, id)
	}
	condition := andInTimeOf(span)
	if span.Ceiling != domain.AboveAll {
		condition += andBound("<", span.Ceiling.At, ceilingID)
	}
	if span.Floor != domain.BelowAll {
		condition += andBound(">", span.Floor.At, floorID)
	}
	return condition
}
