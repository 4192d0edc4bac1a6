package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file reads, in one statement, what it usually takes to count a user's unread notifications. Nodes cache that,
// and never the count itself, which also changes with blocks, suspensions, deletions and the clock.

// MaxUnread is the most notifications that Unread returns.
const MaxUnread = 100

// UnreadItem is a notification beyond the general read mark, with its latest action. Its kind's mark may have read it.
type UnreadItem struct {
	domain.Notification
	// Actor is the latest actor, or zero if they have been erased.
	Actor ident.UserID
	// Stands is false if the actor has undone their action.
	Stands         bool
	HasOtherActors bool
}

// Unread implements CacheableReads.
func (q cacheableQueries) Unread(ctx context.Context, user ident.UserID) ([]UnreadItem, error) {
	// Vitess runs a join or a correlated subquery on one shard only if it can tell that all the rows are there.
	actors := func(alias string) string { return q.db.Index("notification_actors "+alias, "notification_actors_list") }
	hasOthers := "(SELECT 1 FROM " + actors("o") +
		" WHERE o.notification_id = n.id AND o.user_id = n.user_id AND o.position < n.position LIMIT 1) IS NOT NULL"
	query := "SELECT " + noticeColumns + ", COALESCE(a.actor_id, 0), " + q.latestActionStands() + ", " + hasOthers +
		", (SELECT kind_marks FROM mailboxes WHERE id = ?)" +
		" FROM " + q.db.Index("notifications n", "notifications_list") +
		" LEFT JOIN " + actors("a") +
		" ON a.notification_id = n.id AND a.user_id = n.user_id AND a.position = n.position" +
		" WHERE n.user_id = ? AND n.position > (SELECT read_position FROM mailboxes WHERE id = ?)" +
		fmt.Sprintf(" ORDER BY n.position DESC LIMIT %d", MaxUnread)
	fields := func(item *UnreadItem) []any {
		n := &item.Notification
		return append(noticeFields(n, &item.Actor), &item.Stands, &item.HasOtherActors, readByKind{n})
	}
	items, err := database.Select(ctx, q.prepared, fields, query, user, user, user)
	if err != nil {
		return nil, fmt.Errorf("reading unread notifications: %w", err)
	}
	if q.db.IsSharded() {
		return items, q.markUndone(ctx, items)
	}
	return items, nil
}

// latestActionStands returns an SQL condition on a notification n and its actor a. On shards it is always true, since
// the links are on their actors' shards.
func (q queries) latestActionStands() string {
	if q.db.IsSharded() {
		return "TRUE"
	}
	condition := "CASE n.kind"
	for _, kind := range slices.Sorted(maps.Keys(domain.RelationOfAction)) {
		t := relationTables[domain.RelationOfAction[kind]]
		target := map[Kind]string{Users: "n.user_id", Blogs: "n.blog_id", Comments: "n.comment_id"}[t.table.Target.To]
		condition += fmt.Sprintf(" WHEN '%s' THEN EXISTS (SELECT 1 FROM %s WHERE l.%s = a.actor_id AND l.%s = %s)",
			kind, q.db.Index(t.table.Name+" l", t.table.pairIndex()), t.viewerColumn(), t.otherColumn(), target)
	}
	return condition + " ELSE TRUE END"
}

// markUndone does on shards what latestActionStands does elsewhere.
func (q queries) markUndone(ctx context.Context, items []UnreadItem) error {
	for kind, relation := range domain.RelationOfAction {
		ofKind := slices.DeleteFunc(lists.Pointers(items), func(item *UnreadItem) bool { return item.Kind != kind })
		links := lists.Map(ofKind, func(item *UnreadItem) Link {
			return Link{From: item.Actor, To: item.Target().Key(relation)}
		})
		found, err := q.RelationsBetween(ctx, relation, links)
		if err != nil {
			return err
		}
		for i, item := range ofKind {
			item.Stands = found[i].Any(relation)
		}
	}
	return nil
}

// logActionOf logs a change to each mailbox in which a link decides whether an action stands. The change
// goes into the lane of the link's owner, so that on shards it commits together with the link.
func (tx *Tx) logActionOf(t *Table, link row) {
	var recipients []ident.UserID
	switch t {
	case followsTable: // The followee is told of a follow, and the follower of its approval.
		recipients = []ident.UserID{ident.UserID(link.target), link.owner}
	case requestsTable:
		recipients = []ident.UserID{ident.UserID(link.target)}
	case likesTable, repostsTable:
		if b := tx.Blog(ident.BlogID(link.target)); b != nil {
			recipients = []ident.UserID{b.AuthorID}
		}
	case commentLikesTable:
		if c := tx.Comment(ident.CommentID(link.target)); c != nil {
			recipients = []ident.UserID{c.AuthorID}
		}
	}
	for _, recipient := range recipients {
		tx.changed(Mailboxes, link.owner, int64(recipient))
	}
}
